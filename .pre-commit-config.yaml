# The checks of CI, with the pinned tools. Enable them with `pre-commit install`.
repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and SQLFluff
        entry: make lint
        language: system
        pass_filenames: false
        files: \.(py|sql|toml)$
