# `make docs` builds the manual into site/, and `.venv/bin/mkdocs serve` shows it.
site_name: Tiltyard
hooks: [.ci/outside_links.py]
plugins: [search]

theme:
  name: material
  font: false # else every page would fetch fonts from Google
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

# Under --strict, each of these fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Set up a bot:
          - Write an experiment: experiments.md
          - Tune a source file: sources.md
          - Run a program or a referee: programs.md
          - Use scores, or a solver: scores.md
          - Call Tiltyard from Python: python.md
      - Tune and compare:
          - Train a bot: optimizers.md
          - Play matches and leagues: matches.md
          - Race candidates, and test in CI: races.md
          - Rank versions in an arena: arena.md
          - Compare two versions: compare.md
      - Look at results:
          - Query with SQL: sql.md
          - Read reports and the dashboard: dashboard.md
          - Watch replays and play: playing.md
      - Use more machines:
          - Run on a cluster: cluster.md
          - Use your own machines: own-machines.md
          - Set up AWS: aws.md
          - Set up Google Cloud: gcp.md
          - Bound the cost: costs.md
      - Switch from another tool:
          - Contest runners and tuners: migrating.md
          - fastchess, cutechess or OpenBench: from-fastchess.md
          - pahcer or psytester: from-pahcer.md
      - Add a game: plugins.md
  - Reference:
      - Commands: commands.md
      - Experiment keys: keys.md
      - Files that a run copies: files.md
      - Statistics: statistics.md
      - Games:
          - Chess: games/chess.md
          - Kaggle: games/kaggle.md
          - Ghost in the Cell: games/ghost.md
          - Pentago-Swap: games/pentago.md
          - Risk: games/risk.md
          - Titan: games/titan.md
          - Obelisk in Space: games/obelisk.md
          - Obelisk's pipeline: games/obelisk-pipeline.md
      - Performance: performance.md
      - Strength: strength.md
      - What was tested of clusters: rehearsal.md
      - Architecture: architecture.md
      - Changelog: repository/CHANGELOG.md
