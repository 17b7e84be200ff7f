# The R that the fixtures and the live tests use: micromamba create -p DIR -f environments/r.yml
channels: [conda-forge]
dependencies:
  - r-base=4.5.3
  - r-aod=1.3.3
  - r-broom=1.0.13
  - r-c50=0.2.0
  - r-car=3.1_5
  - r-caret=7.0_1
  - r-catools=1.18.4
  - r-e1071=1.7_17
  - r-lmtest=0.9_40
  - r-mass=7.3_66
  - r-mvtnorm=1.4_2
  - r-nnet=7.3_21
  - r-party=1.3_18
  - r-partykit=1.2_27
  - r-proc=1.19.1
  - r-randomforest=4.7_1.2
  - r-rocr=1.0_12
  - r-rpart=4.1.27
  - r-rpart.plot=3.1.4
  - r-rsample=1.3.2
  - r-sandwich=3.1_3
  - r-survival=3.8_12
  - r-mlbench # this and the next two are sources of data
  - r-th.data
  - r-titanic
