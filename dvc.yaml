# Written by elbowroom 0.3.0. `elbowroom upgrade` rewrites its stages, and keeps yours.
# No parameter stands in a cmd, where DVC would paste it unquoted: stages read params.yaml.
stages:
  load:
    cmd: python stage.py load
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - ${data.path}
      - data/raw  # with the side tables
      - data/baseline
    params: [refresh, data, standardise]
    outs:
      - data/interim/customers
      - data/processed/dropped.csv

  standardise:
    cmd: python stage.py standardise
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/customers
      - data/baseline
    params: [standardise]
    outs:
      - data/interim/scaling.json

  elbow:
    cmd: python stage.py elbow
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/customers
      - data/interim/scaling.json
    params: [seed, n_init, search, elbow]
    outs:
      - data/interim/solutions.json
    metrics:
      - metrics/elbow.json: {cache: false}
    plots:
      - metrics/elbow.csv:
          {cache: false, template: linear, x: k, y: sse, title: Elbow curve}

  fit:
    cmd: python stage.py fit
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - ${data.path}
      - data/interim/customers
      - data/interim/scaling.json
      - data/interim/solutions.json
      - data/baseline
    params: [k, seed, n_init, search, refresh, data, standardise]
    outs:
      - data/processed/model.json
      - data/interim/labels
      - data/interim/fit.json
    metrics:
      - metrics/fit.json: {cache: false}
    plots:
      - metrics/starts.csv:
          {cache: false, template: scatter, x: start, y: sse, title: Where each plain start ended}

  summarise:
    cmd: python stage.py summarise
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/customers
      - data/interim/labels
      - data/interim/fit.json
      - data/processed/model.json
    params: [data.path, data.public]
    outs:
      - data/interim/summary.json
      - data/processed/assignments.csv
      - data/processed/segments.csv
    metrics:
      - metrics/summary.json: {cache: false}
    plots:
      - metrics/segments.csv:
          {cache: false, template: bar_horizontal, x: size, y: segment, title: Customers in each segment}

  advise:
    cmd: python stage.py advise
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/customers
      - data/interim/scaling.json
      - data/interim/solutions.json
      - data/baseline
    params: [seed, n_init, standardise, search, elbow]
    outs:
      - data/interim/advice.json
    metrics:
      - metrics/advice.json: {cache: false}
    plots:
      - metrics/choice.csv:
          {cache: false, template: linear, x: k, y: silhouette, title: Silhouette for each k}

  crosscheck:
    cmd: python stage.py crosscheck
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/customers
      - data/interim/scaling.json
      - data/interim/solutions.json
    params: [seed, n_init, search]
    metrics:
      - metrics/crosscheck.json: {cache: false}
    plots:
      - metrics/crosscheck.csv:
          {cache: false, template: scatter, x: sse, y: kmeans_pp_sse, title: Our SSE against scikit-learn's}

  evaluate:
    cmd: python stage.py evaluate
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - data/interim/advice.json
      - data/interim/fit.json
      - data/interim/customers
      - data/interim/labels
      - data/processed/model.json
    params: [seed, n_init, standardise, search]
    outs:
      - data/interim/evidence.json
      - data/processed/next.csv
    metrics:
      - metrics/quality.json: {cache: false}
      - metrics/outcome.json: {cache: false}
    plots:
      - metrics/quality.csv:
          {cache: false, template: bar_horizontal, x: stability, y: segment, title: Stability of each segment}

  report:
    cmd: python stage.py report
    deps:
      - stage.py
      - requirements.txt
      - src/elbowroom
      - ${data.path}
      - data/interim/customers
      - data/processed/model.json
      - data/interim/fit.json
      - data/interim/advice.json
      - data/interim/evidence.json
      - data/interim/solutions.json
      - data/interim/summary.json
    params: [k, seed, n_init, refresh, data, standardise, search, elbow]
    outs:
      - data/processed/report.html
