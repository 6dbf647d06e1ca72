# Routing for Apache Paimon: a Maven monorepo with engine connectors, a Python SDK and a website.

# Each changed path takes the first route that matches.
routes:
  - { paths: 'docs/**', run: [docs] }
  - { paths: '**/*.md', run: [] }

  # The scripts and workflows behind every job. A change to this file runs everything too.
  - { paths: ['tools/ci/**', '.github/workflows/ci*.yml'], run: ['*'] }
  # Publishing, maintenance and project settings have their own triggers, or none.
  - { paths: ['.github/**', '.asf.yaml'], run: [] }

  # The JavaPy fixtures are the Java half of the Python tests.
  - { paths: ['paimon-python/**', '**/src/test/**/JavaPy*'], run: [python] }
  # Python's tests build Java modules from the root POM.
  - { paths: pom.xml, run: [java, licensing, python] }

  # `core` stays in for the engines: it holds tests of Spark's common module, and Hive's tests use Flink.
  - { paths: 'paimon-spark/**', run: [java/core, 'java/spark*', java/e2e-flink1, licensing] }
  - { paths: 'paimon-flink/**', run: [java/core, 'java/flink*', 'java/e2e-*', java/iceberg, licensing] }
  - { paths: 'paimon-e2e-tests/**', run: ['java/e2e-*', licensing] }
  - { paths: 'paimon-eslib/**', run: [java/eslib, licensing] }
  - { paths: 'paimon-iceberg/**', run: [java/core, java/iceberg, licensing] }
  - { paths: 'paimon-full-text/**', run: [java/core, java/full-text, licensing] }

  # Shared modules, build settings and anything new.
  - { paths: '**', run: [java, licensing] }

jobs:
  docs:
  java:
    matrix:
      - { id: core, jdk: 8, scala: '2.12' }
      - { id: core, jdk: 11, scala: '2.12' }
      - { id: e2e-flink1, jdk: 8, scala: '2.12' }
      - { id: e2e-flink2, jdk: 11, scala: '2.12' }
      - { id: eslib, jdk: 11, scala: '2.12' }
      - { id: flink1-common, jdk: 8, scala: '2.12' }
      - { id: flink1-connectors, jdk: 8, scala: '2.12' }
      - { id: flink2, jdk: 11, scala: '2.12' }
      - { id: full-text, jdk: 8, scala: '2.12' }
      - { id: iceberg, jdk: 11, scala: '2.12' }
      - { id: spark3, jdk: 8, scala: '2.12' }
      - { id: spark3, jdk: 8, scala: '2.13' }
      - { id: spark4, jdk: 17, scala: '2.13' }
  licensing:
  python:

# Each push runs what it changed, and reports under a name of its own; see ci.yml.
push: before

tests:
  - { name: website, changed: [docs/index.md], run: [docs] }
  - { name: other Markdown, changed: [paimon-spark/README.md], run: [] }
  - name: Spark connector
    changed: [paimon-spark/pom.xml]
    run: [java/core, java/spark3, java/spark4, java/e2e-flink1, licensing]
  - { name: mixed-language fixture, changed: [paimon-core/src/test/java/JavaPyTest.java], run: [python] }
  - { name: new module, changed: [paimon-new/pom.xml], run: [java, licensing] }
  - { name: CI script, changed: [tools/ci/run-java-tests.sh], run: ['*'] }
