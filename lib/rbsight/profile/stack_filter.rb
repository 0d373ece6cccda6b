# frozen_string_literal: true

require_relative "source_path"
require_relative "name_pattern"

module Rbsight
  module Model
    # Keeps or drops the stacks that pass through some methods, and folds library code into its callers.
    class StackFilter
      GEMS = Function.new("(gems)", "vm").freeze

      # The NamePattern, as the tables that were last filtered spell it.
      attr_reader :focus

      def initialize(focus: nil, ignore: nil, hide_gems: false)
        @given = { focus:, ignore: }
        @hide_gems = hide_gems
      end

      def apply(tables)
        @focus, @ignore = @given.map { |option, given| given && NamePattern.new(option, given, tables.functions) }
        tables = keep_sites(tables) if tables.sites?
        tables = keep_events(tables) if @focus || @ignore
        tables = keep(tables, (below(tables, @ignore) * -1) + 1) if @ignore
        tables = keep_focus(tables) if @focus
        @hide_gems ? hide_gems(tables) : tables
      end

      private

      # A site has no stack. It goes by the method that it stands in and those that it called.
      def keep_sites(tables)
        sites = tables.sites.select do |site|
          wanted?(tables.functions[site.function], site.receivers.map { _1["target"] })
        end
        tables.with(sites: sites, shapes: tables.shapes.select { wanted?(tables.functions[_1.function], []) })
      end

      # Nor has an event, which goes by the method of its calling line.
      def keep_events(tables) = tables.with(events: tables.events.select { named?([_1.within].compact) })

      def wanted?(function, targets)
        named?([function.name, *targets]) && (!@hide_gems || SourcePath.origin(function.file) == :app)
      end

      def named?(names)
        (@focus.nil? || names.any? { @focus.match?(_1) }) && (@ignore.nil? || names.none? { @ignore.match?(_1) })
      end

      # Each stack's value by its function, or its caller's where the block gives -1; 0 if no caller has one.
      def by_function(tables, &)
        values = tables.parents.inherit(Column.from(tables.functions.map(&)).take(tables.functions_of_stacks))
        Column.from([0, 0, 1]).take(values + 1)
      end

      # 1 for each stack that passes through a matching method, else 0.
      def below(tables, pattern) = by_function(tables) { pattern.function?(_1) ? 1 : -1 }

      # An id for each stack whose flag is 1, and -1 for the others.
      def ids_where(flags, ids = Column.ids(flags.size)) = ((ids + 1) * flags) - 1

      def keep(tables, flags) = tables.remap("stack", ids_where(flags))

      # Zeroes these metrics on the stacks whose flag is 0.
      def mask(tables, metrics, flags)
        row_flags = flags.take(tables.measurements.fetch("stack"))
        tables.with(measurements: tables.measurements.merge(metrics.to_h { [_1, tables.measurements[_1] * row_flags] }))
      end

      # The callers on the way keep their call counts, but only the time spent under the focus.
      def keep_focus(tables)
        focused = below(tables, @focus)
        raise Error, "no method in the profile matches #{@focus.inspect}" if focused.sum.zero? && tables.sites.empty?

        leading = tables.parents.sum_up(focused * tables.rows_by_stack).rows_at_least(1)
        flags = ((leading * 0) + 1).sum_by(leading, focused.size)
        mask(keep(tables, flags), tables.metrics - ["calls"], focused)
      end

      # Core methods belong to whoever called them.
      def hide_gems(tables)
        hidden = by_function(tables) { _1.core? ? -1 : { app: 0 }.fetch(SourcePath.origin(_1.file), 1) }
        shown = (hidden * -1) + 1
        tables = mask(tables, tables.metrics & ["calls"], shown)
        fold(with_gems_frame(tables), shown)
      end

      def with_gems_frame(tables)
        frames = tables.frames.to_h do |name, column|
          [name, Column.join([column, Column.from([name == "function" ? tables.functions.size : 0])])]
        end
        tables.with(functions: [*tables.functions, GEMS], frames: frames)
      end

      # A hidden root has no caller to fold into, so it becomes "(gems)".
      def fold(tables, shown)
        is_root = (Column.ids(shown.size) * 0).take(tables.parents) * -1
        gems_frame = tables.frames.fetch("line").size - 1
        keys = ids_where(shown, tables.stacks.fetch("frame")) + ((is_root - (is_root * shown)) * (gems_frame + 1))
        moved_to, parents, frames = tables.parents.merge_stacks(keys)
        tables.remap("stack", moved_to).with(stacks: { "parent" => parents, "frame" => frames })
      end
    end
  end
end
