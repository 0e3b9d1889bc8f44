machines:
  db: { disk: fast, cores: 4 }
  log:
    disk: "slow"
    cores: 2
