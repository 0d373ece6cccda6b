# frozen_string_literal: true

require_relative "thread"

module Rbsight
  module ::RubyProf
    # Turns the laps of a run into ruby-prof's threads.
    class TreeBuilder
      # `row` is the thread's in the trace.
      Root = Struct.new(:node, :row, :first_fiber, :owner, :overhead)
      OWN_FOLDER = File.dirname(__dir__)

      def initialize(run, excluded)
        @run = run
        @excluded = excluded
        @roots = {}
        @targets = {}
        @allocations = Hash.new { |by_row, row| by_row[row] = [] }
      end

      def threads
        @run.laps.each { add(_1) }
        roots = @roots.values.select { called?(_1.node) }.partition { starter?(_1) }.flatten
        roots.map { thread(_1) }
      end

      private

      def add(lap)
        tables = Model::Reader.new(lap.trace).tables
        @unit = unit_of(tables)
        roots = roots_by_stack(tables, lap)
        nodes, counted = nodes_by_stack(tables, roots)
        add_figures(tables, nodes, counted)
        overheads = tables.parents.sum_up(tables.by_stack("overhead"))
        roots.each { |stack, root| root.overhead += overheads[stack] / @unit }
        add_allocations(lap.allocations.fetch("rows")) if @run.track_allocations?
      end

      def unit_of(tables)
        return 1.0 if tables.measure == :allocations

        (tables.measure == :cycles ? @run.cycles_per_second || tables.detail("cycles_per_second").first : 1e9).to_f
      end

      def roots_by_stack(tables, lap)
        functions = tables.functions_of_stacks
        rows_by_root(tables).select { |_, row| @run.wants?(lap.owners[row]&.id) }.to_h do |stack, row|
          [stack, root(row, tables.functions.fetch(functions[stack]).name, lap.owners[row])]
        end
      end

      # A root that has no figures of its own shows its thread only through its callees.
      def rows_by_root(tables)
        ids = Column.ids(tables.parents.size)
        is_root = (ids * 0).take(tables.parents) * -1
        root_of = tables.parents.inherit(((ids + 1) * is_root) - 1).take(tables.measurements.fetch("stack"))
        rows = Column.from(tables.contexts.map(&:thread)).take(tables.measurements.fetch("context"))
        root_of.to_a.zip(rows.to_a).to_h
      end

      def root(row, name, owner)
        @roots[[row, name]] ||=
          Root.new(CallTree.new(MethodInfo.new(Identity.global(name), nil)), row, name != "(fiber)", owner, 0.0)
      end

      # The stack of a block or an excluded method gets the node of its caller, and its calls are not counted there.
      def nodes_by_stack(tables, roots)
        targets = tables.functions.map { target(_1) }
        nodes = []
        counted = []
        functions = tables.functions_of_stacks
        tables.parents.to_a.each_with_index do |parent, stack|
          target = targets[functions[stack]]
          node = parent.negative? ? roots[stack]&.node : nodes[parent]
          nodes << (node && target && !parent.negative? ? node.__send__(:child_for, target) : node)
          counted << !target.nil?
        end
        [nodes, counted]
      end

      def target(function)
        return if function.name.start_with?("block in ")

        identity = Identity.of_function(function)
        @targets[identity.key] ||= MethodInfo.new(identity, nil) unless @excluded.key?(identity.key)
      end

      # ruby-prof counts the time in which a fiber was switched out as waiting.
      def add_figures(tables, nodes, counted)
        calls = tables.by_stack("calls")
        own = tables.by_stack(tables.amount) - tables.by_stack("wait")
        waits = tables.by_stack("wait") + tables.by_stack("suspended")
        nodes.each_with_index do |node, stack|
          measurement = node&.measurement or next

          measurement.called += calls[stack] if counted[stack]
          measurement.self_time += own[stack] / @unit
          measurement.wait_time += waits[stack] / @unit
        end
      end

      def add_allocations(rows)
        rows.each do |row|
          thread, name, file, line, count = row.values_at("thread", "class_name", "file", "line", "count")
          @allocations[thread] << Allocation.new(name, 0, file, line, count) unless own?(file)
        end
      end

      def own?(file) = file.start_with?("#{OWN_FOLDER}/") || file == "#{OWN_FOLDER}.rb"

      def called?(top)
        CallTreeVisitor.new(top).visit { |node, _| return true if node.parent && node.called.positive? }
        false
      end

      def starter?(root) = @run.starter.take(2) == [root.owner&.id, root.first_fiber]

      def thread(root)
        top = starter?(root) ? without_callers(root.node) : named(root)
        top.measurement.called = [top.called, 1].max
        add_totals(top)
        fiber_id = starter?(root) ? @run.starter.last : (root.owner&.fiber_id if root.first_fiber)
        allocations = @allocations.delete(root.row) || []
        Thread.allocate.__send__(:fill, top, root.owner&.id, fiber_id, root.overhead, allocations)
      end

      # A thread's root is the method in which its block is written.
      def named(root)
        file = root.owner&.file
        return root.node unless file && root.first_fiber

        line = root.owner&.line
        identity = around(@targets.values, file, line) || Identity.global("(thread)", file, line)
        replacement(identity, [root.node])
      end

      # The trace has absolute paths, and Ruby may show a relative one.
      def around(methods, file, line)
        ending = "/#{file.delete_prefix("./")}"
        identities = methods.map { _1.__send__(:identity) }.select { _1.lines&.cover?(line) }
        identities.select { _1.file == file || _1.file&.end_with?(ending) }.max_by(&:line)
      end

      def replacement(identity, chain)
        top = CallTree.new(MethodInfo.new(identity, nil))
        chain.each { top.measurement.merge!(_1.measurement) }
        chain.last.children.each { top.add_child(_1) }
        top
      end

      # The calls that were in progress from start to stop are no part of the profile.
      def without_callers(node)
        callers = [node]
        callers.concat(callers.last.children) while callers.last.children.map(&:called) == [0]
        replacement(top_identity(callers), callers)
      end

      # The method that has the block or the call of #start, unless the profile outlasted it.
      def top_identity(callers)
        file, line = @run.place
        return Identity.global("(main)") if file.nil? || own?(file)

        around(callers.map(&:target), file, line) ||
          (@run.started_in_method? ? Identity.inserted_parent : Identity.global("(profiled block)", file, line))
      end

      def add_totals(top)
        CallTreeVisitor.new(top).visit do |node, event|
          next if event == :enter

          node.measurement.total_time = node.children.sum(node.self_time + node.wait_time, &:total_time)
        end
      end
    end
    private_constant :TreeBuilder
  end
end
