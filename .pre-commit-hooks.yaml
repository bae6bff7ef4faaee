# pre-commit cannot `cargo install` from a workspace, so it builds the wheel.
# A hook may call any file of the project, so these start whatever has changed. The cache of `check`
# then spares the hooks that the change does not touch.
- id: hookproof-check
  name: hookproof check
  description: Run the project's agent hooks confined, and fail if one is dead.
  entry: hookproof check
  language: python
  pass_filenames: false
  always_run: true
- id: hookproof-test
  name: hookproof test
  description: Run the project's suite of hook tests.
  entry: hookproof test
  language: python
  pass_filenames: false
  always_run: true
