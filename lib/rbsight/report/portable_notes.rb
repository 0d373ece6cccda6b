# frozen_string_literal: true

module Rbsight
  module Report
    # What is less exact in a profile that was recorded without the VM's private structures or Linux.
    class PortableNotes
      PUBLIC_API = {
        trace?: "calls that were in progress at the start are missing",
        samples?: "a block counts as its method, and JIT code has no lines",
        memory?: "a block counts as its method, compiled code is left out, and sizes are less exact"
      }.freeze
      WAITS = "Waits for the GVL count as blocked, and waits whose place is unknown are under (waiting)."

      def initialize(tables)
        @tables = tables
      end

      def to_a
        cost = PUBLIC_API.find { |has, _| @tables.public_send(has) }&.last if any?("public_api", true)
        [("Recorded through Ruby's public API: #{cost}. See rbsight doctor." if cost),
         (WAITS if any?("gvl_waits", false) && @tables.measure == :wall)].compact
      end

      private

      def any?(detail, value) = @tables.processes.any? { _1.details[detail] == value }
    end
  end
end
