# The R that the fixtures and the live tests use: micromamba create -p DIR -f environments/r.yml
channels: [conda-forge]
dependencies:
  - r-base=4.5.3
  - r-c50=0.2.0
  - r-party=1.3_18
  - r-partykit=1.2_27
  - r-rpart=4.1.27
  - r-rpart.plot # for the porting guide
  - r-survival
  - r-th.data # this and the next are sources of example data
  - r-titanic
