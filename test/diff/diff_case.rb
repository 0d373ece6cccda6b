# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/documents"
require_relative "../../lib/rbsight/cli"

# Runs `rbsight diff` in this process, on profiles that are given as documents.
class DiffCase < TestCase
  include Documents

  def run_diff(before, after, *flags)
    sides = { "before" => before, "after" => after }.flat_map do |side, documents|
      files = [documents].flatten.each_with_index.map { |parts, index| write("#{side}#{index}", Native.encode(parts)) }
      ["--#{side}", *files]
    end
    out, err = Array.new(2) { StringIO.new(+"") }
    status = Rbsight.const_get(:CLI).new(out: out, err: err).run(["diff", *sides, *flags])
    Workspace::Result.new(out.string.gsub("#{workspace.dir}/", ""), err.string.gsub("#{workspace.dir}/", ""), status)
  end

  def compare(before, after, *flags) = JSON.parse(assert_success(run_diff(before, after, "-f", "json", *flags)).out)
  def row(result, name) = result["functions"].find { _1["name"] == name }
end
