# frozen_string_literal: true

require_relative "root"

module Rbsight
  module ::RubyProf
    # Turns the laps of a run into ruby-prof's threads.
    class TreeBuilder
      OWN_FOLDER = File.dirname(__dir__)

      def initialize(run, excluded)
        @run = run
        @excluded = excluded
        @roots = {}
        @targets = {}
        @allocations = Hash.new { |by_fiber, id| by_fiber[id] = [] }
      end

      def threads
        @run.laps.each { add(_1) }
        @roots.values.select(&:called?).partition { starter?(_1) }.flatten.map { thread(_1) }
      end

      private

      def add(lap)
        tables = Model::Reader.new(lap.trace).tables
        @unit = unit_of(tables)
        roots = roots_by_stack(tables, lap)
        nodes, counted = nodes_by_stack(tables, roots, places_by_stack(tables, lap))
        add_figures(tables, nodes, counted)
        note_open_calls(tables, lap, roots, nodes)
        overheads = tables.parents.sum_up(tables.by_stack("overhead"))
        roots.each { |stack, root| root.overhead += overheads[stack] / @unit }
        add_allocations(lap.allocations.fetch("rows")) if @run.track_allocations?
      end

      def unit_of(tables)
        return 1.0 if tables.measure == :allocations

        (tables.measure == :cycles ? @run.cycles_per_second || tables.detail("cycles_per_second").first : 1e9).to_f
      end

      # Past the node limit, further fibers share a root that has no ids.
      def roots_by_stack(tables, lap)
        ids = lap.trace.fetch("fibers").to_h { |stack, *pair| [stack, pair] }
        parents = tables.parents.to_a
        roots = parents.each_index.select { parents[_1].negative? && @run.wants?(ids[_1]&.first) }.to_h do |stack|
          thread_id, fiber_id = ids[stack]
          [stack, @roots[fiber_id] ||= Root.new(thread_id, fiber_id)]
        end
        note_blocks(tables, roots)
      end

      def note_blocks(tables, roots)
        tables.parents.to_a.zip(tables.functions_of_stacks.to_a) do |parent, function|
          root = roots[parent] or next

          root.block ||= tables.functions.fetch(function.to_i).then { _1 if _1.name.start_with?(Identity::BLOCK) }
        end
        roots
      end

      def calling_lines(tables, lap)
        lap.trace.fetch("calling_lines").to_h { |stack, id, line| [stack, [tables.functions.fetch(id).file, line]] }
      end

      # What an excluded C method calls has the place of that method's call.
      def places_by_stack(tables, lap)
        places = calling_lines(tables, lap)
        skipped = tables.functions.map { target(_1).nil? }
        functions = tables.functions_of_stacks
        tables.parents.to_a.each_with_index do |parent, stack|
          places[stack] ||= places[parent] if places.key?(parent) && skipped[functions[parent]]
        end
        places
      end

      # The stack of a block or an excluded method gets the node of its caller, and its calls are not counted there.
      def nodes_by_stack(tables, roots, places)
        targets = tables.functions.map { target(_1) }
        nodes = []
        counted = []
        functions = tables.functions_of_stacks
        tables.parents.to_a.each_with_index do |parent, stack|
          target = targets[functions[stack]]
          node = parent.negative? ? roots[stack]&.node : nodes[parent]
          nodes << (node && target && !parent.negative? ? node.__send__(:child_for, target, places[stack]) : node)
          counted << !target.nil?
        end
        [nodes, counted]
      end

      def target(function)
        return if function.name.start_with?(Identity::BLOCK)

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
          fiber_id, name, file, line, count = row.values_at("fiber_id", "class_name", "file", "line", "count")
          @allocations[fiber_id] << Allocation.new(name, 0, file, line, count) unless own?(file)
        end
      end

      def own?(file) = file.start_with?("#{OWN_FOLDER}/") || file == "#{OWN_FOLDER}.rb"

      # Only the fiber that started the profile has calls that are left out of it.
      def note_open_calls(tables, lap, roots, nodes)
        starter = roots.values.find { starter?(_1) } or return

        stacks = lap.trace.fetch("open_stacks").map { path_to(_1, tables) }.find { roots[_1.first].equal?(starter) }
        functions = tables.functions_of_stacks
        starter.open_calls = (stacks || []).map { [nodes.fetch(_1), tables.functions.fetch(functions[_1])] }
      end

      def path_to(stack, tables) = Enumerator.produce(stack) { tables.parents[_1] }.take_while { _1 >= 0 }.reverse
      def starter?(root) = root.fiber_id == @run.starter

      def thread(root)
        place = @run.place&.then { _1 unless own?(_1.first) }
        top = starter?(root) ? root.without_callers(place, @targets) : root.named(@targets)
        top.measurement.called = [top.called, 1].max
        add_totals(top)
        allocations = @allocations.delete(root.fiber_id) || []
        Thread.allocate.__send__(:fill, top, root.thread_id, root.fiber_id, root.overhead, allocations)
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
