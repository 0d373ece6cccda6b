# frozen_string_literal: true

module Rbsight
  module ::RubyProf
    # Turns ruby-prof's threads, as they stand after exclusions and merges, into tables for rbsight's reports.
    class TablesBuilder
      UNRECORDED = { "pid" => 0, "main" => true, "command" => "", "ruby" => RUBY_VERSION, "started_at_ns" => 0,
                     "duration_ns" => 0, "details" => {}, "losses" => {} }.freeze

      def initialize(measure, process, title: nil, max_depth: nil)
        @meta = { "mode" => "trace", "measure" => measure.name, "command" => title&.to_s&.scrub }.compact
        @process = UNRECORDED.merge(process)
        @max_depth = max_depth
        @amount, @unit = measure == :allocations ? ["allocations", 1] : ["time", 1_000_000_000]
        @functions = {}
        @rows = []
      end

      def tables(threads)
        threads.each_with_index { |thread, context| add(thread, context) }
        parents, frames, contexts, calls, amounts, waits, overheads = columns
        Model::Reader.new(
          "meta" => @meta, "processes" => [@process], **small_tables(threads),
          "frames" => { "function" => Column.ids(@functions.size), "line" => Column.ids(@functions.size) * 0 },
          "stacks" => { "parent" => parents, "frame" => frames },
          "measurements" => { "stack" => Column.ids(@rows.size), "context" => contexts, "calls" => calls,
                              @amount => amounts, "wait" => waits, "suspended" => waits * 0, "overhead" => overheads }
        ).tables
      end

      private

      def columns = Array.new(7) { |field| Column.from(@rows.map { _1[field] }) }
      def whole(value) = (value * @unit).round

      def add(thread, context)
        open = [-1]
        CallTreeVisitor.new(thread.call_tree, max_depth: @max_depth).visit do |node, event|
          next open.pop if event == :exit

          # At the last level, a node stands for all below it.
          amount = open.size - 1 == @max_depth ? node.total_time : node.self_time + node.wait_time
          overhead = node.parent ? 0 : whole(thread.__send__(:overhead))
          function = @functions[node.target] ||= @functions.size
          @rows << [open.last, function, context, node.called, whole(amount), whole(node.wait_time), overhead]
          open << (@rows.size - 1)
        end
      end

      def small_tables(threads)
        rows = threads.each_with_index.map do |thread, index|
          { "process" => 0, "number" => index + 1, "name" => "thread #{thread.id}".strip, "thread_count" => 1 }
        end
        { "threads" => rows, "contexts" => rows.each_index.map { { "thread" => _1, "labels" => {} } },
          "functions" => @functions.keys.map { function(_1.__send__(:identity)) } }
      end

      def function(identity)
        kind = identity.file ? "ruby" : "c"
        kind = "vm" if identity.label.match?(/\A\([\w ]+\)\z/)
        { "name" => identity.label, "kind" => kind, "file" => identity.file, "line" => identity.lines&.begin,
          "last_line" => identity.lines&.end }
      end
    end
    private_constant :TablesBuilder
  end
end
