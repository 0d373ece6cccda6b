production: &default
  adapter: sqlite3
  database: shop.sqlite3
  timeout: 60000
test: *default
