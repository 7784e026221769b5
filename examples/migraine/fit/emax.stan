// The log odds of being pain-free at 2 hours follow an Emax curve.
data {
  int<lower=1> arms;
  vector<lower=0>[arms] dose;  // mg
  array[arms] int<lower=0> painfree;
  array[arms] int<lower=0> patients;
}
parameters {
  real e0;
  real eMax;
  real<lower=0> ed50;
}
model {
  e0 ~ normal(0, 2.5);              // placebo rate from 1% to 99% (95% prior interval)
  eMax ~ normal(0, 2.5);            // benefit or harm, up to an odds ratio of about 130
  ed50 ~ lognormal(log(25), 1.5);   // 1.3 to 470 mg, wider than the doses studied
  painfree ~ binomial_logit(patients, e0 + eMax * dose ./ (ed50 + dose));
}
