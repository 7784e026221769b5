// The log odds of being pain-free at 2 hours are linear in log(dose + off), with off = 1 mg.
data {
  int<lower=1> arms;
  vector<lower=0>[arms] dose;  // mg
  array[arms] int<lower=0> painfree;
  array[arms] int<lower=0> patients;
}
parameters {
  real e0;
  real delta;
}
model {
  e0 ~ normal(0, 2.5);      // placebo rate from 1% to 99% (95% prior interval)
  delta ~ normal(0, 0.5);   // the log odds ratio at 200 mg has a prior SD of 2.7
  painfree ~ binomial_logit(patients, e0 + delta * log1p(dose));
}
