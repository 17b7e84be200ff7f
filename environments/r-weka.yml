# For J48, since conda-forge builds RWeka only for R 4.4. Name its Rscript in RPARITY_RSCRIPT_RWEKA.
channels: [conda-forge]
dependencies:
  - r-base=4.4.3
  - r-rweka=0.4_46
  - r-rwekajars=3.9.3_2
