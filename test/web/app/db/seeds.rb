# frozen_string_literal: true

require "sqlite3"

SQLite3::Database.new("shop.sqlite3") do |database|
  database.execute_batch(<<~SQL)
    PRAGMA journal_mode = WAL;
    CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE posts (id INTEGER PRIMARY KEY, user_id INTEGER, title TEXT);
    INSERT INTO users (name) VALUES #{Array.new(10) { "('user #{_1}')" }.join(", ")};
    INSERT INTO posts (user_id, title) VALUES #{Array.new(30) { "(#{(_1 % 10) + 1}, 'post #{_1}')" }.join(", ")};
  SQL
end
