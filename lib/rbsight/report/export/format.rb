# frozen_string_literal: true

require_relative "../../profile/names"
require_relative "../terminal"
require_relative "../units"
require_relative "../../version"
require_relative "call_paths"
require_relative "rows"

module Rbsight
  module Report
    # The formats of other tools.
    module Export
      # What the exports share. A subclass writes its body with #<<, and says in LINES whether its frames have lines.
      class Format
        DEFAULTS = { idle: true }.freeze

        def initialize(view)
          @view = view
        end

        def write(io)
          @io = io
          write_body
        end

        def <<(bytes) = tap { Output.bytes(@io, bytes) }

        private

        attr_reader :view

        def paths = @paths ||= reshape(grouped(CallPaths.new(named(view.tables))).with_waits)
        def named(tables) = Model::Names.with_files(tables)
        def grouped(paths) = view.by ? paths.grouped(view.by.to_s) : paths
        def tables = paths.tables
        def amount = view.tables.amount
        def unit = view.tables.unit
        def title = view.tables.meta["command"] || view.tables.processes.first&.command || "rbsight"

        def reshape(paths)
          paths = tidy(paths).pruned(view.floor, view.limit(nil)) if view.pruned?
          tidy(paths)
        end

        def tidy(paths) = paths.distinct(lines: self.class::LINES)

        # For the formats that spell out every stack.
        def shorten(paths, others = Column.ids(0))
          paths.shortened(others).then { _1.equal?(paths) ? paths : tidy(_1) }
        end

        # Native code without debug information is at least known by its library.
        def file_of(function) = function.file || function.library

        def losses = view.tables.losses.map { |reason, count| "Lost: #{reason.tr("_", " ")}, #{Units.count(count)}" }

        def refuse_groups(advice)
          raise Error, "--by has no meaning in this format: #{advice}" if view.by
        end
      end
    end
  end
end
