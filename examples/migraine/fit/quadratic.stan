// The log odds of being pain-free at 2 hours are a parabola in dose.
data {
  int<lower=1> arms;
  vector<lower=0>[arms] dose;  // mg
  array[arms] int<lower=0> painfree;
  array[arms] int<lower=0> patients;
}
parameters {
  real e0;
  real<multiplier=1e-2> b1;   // the multipliers only put the sampler on a convenient scale
  real<multiplier=1e-4> b2;
}
model {
  e0 ~ normal(0, 2.5);      // placebo rate from 1% to 99% (95% prior interval)
  b1 ~ normal(0, 2.5e-2);   // at 100 mg, each term adds a log odds ratio with a prior SD of 2.5
  b2 ~ normal(0, 2.5e-4);
  painfree ~ binomial_logit(patients, e0 + b1 * dose + b2 * square(dose));
}
