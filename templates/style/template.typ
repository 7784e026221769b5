#import "look.typ": *
#show: report

$body$
