-- Under Quarto, sets the text aside until report.lua takes it back. Quarto's own filters have nothing to add to it,
-- yet would spend most of their time going through it.

function Pandoc(doc)
  package.loaded["ptareport.shelf"] = doc.blocks -- the one table that Quarto lets filters share
  doc.blocks = {}
  return doc
end
