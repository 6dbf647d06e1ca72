# A pnpm monorepo with applications and the libraries that they share.

filters:
  members: [npm: ['apps/*', 'packages/*']]
  web: [npm: apps/web, 'deploy/web/**']

packages:
  # The API's types are generated from this schema, by a script that names it through a variable.
  inputs:
    packages/api-client: ['schema/**']
  ignore: ['**/*.md', '.changeset/**']

# The web image is tagged with a hash of all that it is built from.
hashes: [web]

jobs:
  test: { each: members }
  image: web

tests:
  - { name: an application, changed: [apps/admin/src/main.ts], run: [test/apps/admin] }
  - name: a library
    changed: [packages/ui/src/button.tsx]
    run: [test/apps/admin, test/apps/web, test/packages/ui, image]
  - name: the schema
    changed: [schema/api.json]
    run: [test/apps/web, test/packages/api-client, image]
  - { name: release notes, changed: [.changeset/new.md], run: [] }
