# frozen_string_literal: true

require_relative "../profile/reader"
require_relative "excerpts"

module Rbsight
  module Attach
    # Samples one process from outside. A native thread of ours takes the samples.
    class OutsideRecording
      DEFAULT_INTERVAL_NS = 1_000_000

      def initialize(process, options)
        @process = process
        settings = options.to_native
        @measure = settings.fetch(:measure)
        @command = process.command(arguments: settings.fetch(:arguments))
        @excerpts = Excerpts.new(process.pid) if settings.fetch(:source)
        @started_at_ns = Process.clock_gettime(Process::CLOCK_REALTIME, :nanosecond)
        interval_ns = settings.fetch(:interval_ns).nonzero? || DEFAULT_INTERVAL_NS
        vm.prepare(@measure == :cpu, interval_ns, settings.fetch(:max_nodes),
                   Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)).resume
      end

      def ended? = vm.ended?
      def pause = vm.pause
      def close = vm.close

      # The tables of what has been sampled since the last call.
      def take
        document = vm.take
        process = { "pid" => @process.pid, "main" => true, "command" => @command, "ruby" => @process.ruby,
                    "started_at_ns" => @started_at_ns, **document.slice("duration_ns", "details", "losses") }
        @started_at_ns += document.fetch("duration_ns")
        meta = { "mode" => "sample", "measure" => @measure.name }
        tables = Model::Reader.new(document.merge("meta" => meta, "processes" => [process])).tables
        @excerpts&.then { tables.with(sources: _1.of(tables)) } || tables
      end

      def finish
        pause
        take
      ensure
        close
      end

      private

      def vm = @process.vm
    end
  end
end
