# frozen_string_literal: true

require "json"

# The output of `report -f json`.
class JsonReport
  attr_reader :fields

  def initialize(text)
    @fields = JSON.parse(text)
  end

  def [](field) = fields.fetch(field)
  def functions = self["functions"]
  def names = functions.map { _1["name"] }
  def function(name) = functions.find { _1["name"] == name } || raise(KeyError, "no #{name} among #{names.first(40)}")

  # Summed over the functions of that name; 0 if there is none.
  def figure(name, field) = functions.select { _1["name"] == name }.sum { _1.fetch(field) }
  def calls(name) = functions.select { _1["name"] == name }.sum { _1.fetch("calls") || 0 }

  # With `by:`, how often each value was entered.
  def counts = self["by"].to_h { _1.values_at("value", "count") }.compact

  def rows_at(table, file, line) = fields.fetch(table, []).select { _1["file"] == file && _1["line"] == line }
end
