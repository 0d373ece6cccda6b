# frozen_string_literal: true

module Rbsight
  module Analysis
    # How often labels were entered: the number of requests to a route, of jobs of a class, and so on.
    class Entries
      # Whole pieces of work, as the integrations label them. A job may run in a request, and a request in a test.
      UNITS = %w[job route test].freeze
      NOUNS = { "route" => "requests", "job" => "jobs", "test" => "runs", "suite" => "tests",
                "initializer" => "runs" }.freeze

      # The heading for the counts of a label's values.
      def self.noun(key) = NOUNS.fetch(key, "entries")

      def initialize(tables)
        @counts = Hash.new(0)
        tables.entries.each { @counts[[_1.key, tables.contexts[_1.context].labels[_1.key]]] += _1.times }
      end

      def of(key, value) = @counts[[key, value]]

      # The innermost unit that a context is in, as [key, value], or nil.
      def unit_of(context) = context.labels.slice(*UNITS).first
    end
  end
end
