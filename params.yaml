seed: 0
n_init: 10  # starts for each k; the one knob for search effort
k: 5
refresh: keep  # after a pin, new data keeps the pinned borders; or refit

data:
  path: data/raw/wholesale.csv  # CSV, TSV, xlsx, JSON or Parquet; or a folder or zip of them
  id: null  # the column that names a customer; null numbers the rows from 1
  features: [Fresh, Milk, Grocery, Frozen, Detergents_Paper, Delicassen]
  describe: [Channel, Region]  # not clustered, only broken down by segment
  value: [Fresh, Milk, Grocery, Frozen, Detergents_Paper, Delicassen]  # add up to a customer's worth
  outcome: null  # what to foretell: a column, {Status: [Churned]}, or for lines next_spend or came_back
  titles: {}  # what labels and the report call a column, such as {MntWines: Wine}
  missing: error  # error | drop | zero | median
  blank_is_zero: []  # columns in which a blank means nothing bought
  encoding: null  # null: recognised from the file
  sheet: null  # null: the sheet that holds the features
  decimal: null  # point | comma, where the file leaves 1,234 open
  day_first: null  # true | false, where the file leaves 01/02/2024 open
  date_format: null  # such as "%y-%m-%d", where the file leaves 26-03-02 open
  currency: null  # the amounts' currency, or its column; null: recognised
  lines: null  # for invoice lines: amount, and any of category, date, invoice, skip, until, days
  join: []  # side tables in data/raw, such as [{path: data/raw/products.csv, key: product_id}]
  public: [data/raw/wholesale.csv]  # inputs whose exact means may go in git

standardise:
  transform: none  # auto | none | log1p | share
  set_aside: 0.0  # share of the most extreme customers left out of the fit
  columns: {}  # exceptions, such as {Income: {transform: log1p, weight: 2}, Channel: {kind: category}}
  guide: true  # with an outcome: let it shape the segments. false only measures

search:
  method: thorough  # thorough | lloyd
  init: k-means++  # k-means++ | random | farthest | kmc2
  max_iter: 300

elbow:
  k_max: 10
