# frozen_string_literal: true

module Rbsight
  module Report
    # The notes on the calls that were counted beside samples.
    class CallNotes
      NAMED = 3

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def facts = ["Calls are exact, and counted for Ruby methods; --mode trace counts C methods and blocks too."]
      def caveats = [uncounted, hook, ractors].compact

      private

      attr_reader :view, :tables

      # RubyGems' Kernel#require is always running at the start, and is Ruby's own as far as users are concerned.
      def uncounted
        rows = view.function_rows.select { tables.functions[_1.id].then { |one| one.uncounted && !one.core? } }
        rows = rows.sort_by { [-_1.own, -_1.total, _1.id] }
        return if rows.empty?

        names = rows.first(NAMED).map { tables.functions[_1.id].name }
        "Not counted, since #{rows.one? ? "it was" : "they were"} already running or compiled: " \
          "#{names.join(", ")}#{" and #{rows.size - NAMED} more" if rows.size > NAMED}."
      end

      def hook
        return unless tables.processes.any? { _1.details["call_probes"] == false }

        slowdown = tables.processes.any? { _1.details["public_api"] } ? "ten times or more" : "about twice"
        "A hook counted the calls (rbsight doctor says why). It turns the JIT off, and makes calls #{slowdown} as slow."
      end

      def ractors
        "Calls in other Ractors were not counted." if tables.processes.any? { _1.details["uncounted_ractors"] }
      end
    end
  end
end
