# Apache Paimon again, with no routing table. Each row of the Java job names the modules that it tests, and
# the POMs say which changes reach them.

filters:
  core:
    - maven:
        - '**'
        - '!paimon-e2e-tests'
        - '!paimon-eslib'
        - '!paimon-flink/paimon-flink-2.*'
        - '!paimon-flink/paimon-flink2-common'
        - '!paimon-spark/paimon-spark-{3,4}.*'
        - '!paimon-spark/paimon-spark4-common'
        - '!paimon-spark/paimon-spark-ut'
  e2e: [maven: paimon-e2e-tests]
  eslib: [maven: paimon-eslib]
  flink-common: [maven: paimon-flink/paimon-flink-common]
  flink1: [maven: ['paimon-flink/paimon-flink-1.*', paimon-flink/paimon-flink-cdc]]
  flink2: [maven: ['paimon-flink/paimon-flink-2.*', paimon-flink/paimon-flink-common]]
  full-text: [maven: paimon-full-text]
  iceberg: [maven: paimon-iceberg]
  spark3: [maven: ['paimon-spark/paimon-spark-3.*', paimon-spark/paimon-spark-ut]]
  spark4: [maven: ['paimon-spark/paimon-spark-4.*', paimon-spark/paimon-spark-ut]]
  modules: [maven: '**']

  website: ['docs/**']
  # The JavaPy fixtures are the Java half of the Python tests, which build modules from the root POM.
  python: ['paimon-python/**', '**/src/test/**/JavaPy*', pom.xml, '!**/*.md']
  # Publishing, maintenance and project settings have their own triggers, or none.
  upkeep: ['.github/**', '!.github/workflows/ci*.yml']

packages:
  # A test compares these pages with the options in the code, and works out their path as it runs.
  inputs:
    paimon-docs: ['docs/generated/**']
  ignore: ['**/*.md', .asf.yaml]

jobs:
  docs: website
  java:
    matrix:
      - { id: core, jdk: 8, scala: '2.12', if: core }
      - { id: core, jdk: 11, scala: '2.12', if: core }
      - { id: e2e-flink1, jdk: 8, scala: '2.12', if: e2e }
      - { id: e2e-flink2, jdk: 11, scala: '2.12', if: e2e }
      - { id: eslib, jdk: 11, scala: '2.12', if: eslib }
      - { id: flink1-common, jdk: 8, scala: '2.12', if: flink-common }
      - { id: flink1-connectors, jdk: 8, scala: '2.12', if: flink1 }
      - { id: flink2, jdk: 11, scala: '2.12', if: flink2 }
      - { id: full-text, jdk: 8, scala: '2.12', if: full-text }
      - { id: iceberg, jdk: 11, scala: '2.12', if: iceberg }
      - { id: spark3, jdk: 8, scala: '2.12', if: spark3 }
      - { id: spark3, jdk: 8, scala: '2.13', if: spark3 }
      - { id: spark4, jdk: 17, scala: '2.13', if: spark4 }
  licensing: modules
  python: python

tests:
  - { name: website, changed: [docs/index.md], run: [docs] }
  - { name: generated pages, changed: [docs/generated/core.html], run: [docs, java/core, licensing] }
  - { name: a module that nothing needs, changed: [paimon-eslib/pom.xml], run: [java/eslib, licensing] }
  - { name: CI script, changed: [tools/ci/run-java-tests.sh], run: ['*'] }
