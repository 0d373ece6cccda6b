# frozen_string_literal: true

require_relative "../profile"

module Rbsight
  # Opened inside Rbsight, here and in the files beside this, to reach its private constants.
  module ::RubyProf
    # A part of the trace, in one measure.
    Lap = Struct.new(:trace, :allocations, :duration_ns)

    # The process's one recording, shared by all the profiles that are running. Whenever one of them starts, pauses
    # or stops while another runs, the trace is cut, and the lap goes to those that were listening.
    module SharedTrace
      @runs = []
      @lock = Mutex.new

      class << self
        def join(run)
          exclusively do
            open_trace(run.measure) if @runs.empty?
            add_measure(run.measure)
            add(run)
          end
        end

        def leave(run)
          exclusively do
            cut
          ensure
            @runs.delete(run)
          end
        end

        def pause(run, paused)
          exclusively do
            cut unless @runs.one?
            run.paused = paused
          end
        end

        private

        # Mutex#lock is refused in a signal handler, which is a usual place to start and stop a profile.
        def exclusively
          raise Error, "a signal handler cannot control a profile while another is starting or stopping" if @lock.owned?

          ::Thread.handle_interrupt(Object => :never) do # steep:ignore UnexpectedBlockGiven
            ::Thread.pass until @lock.try_lock
            yield
          ensure
            release
          end
        end

        def release
          @runs.empty? ? close_trace : follow_runs
        ensure
          unlock
        end

        # Without CRuby's private layouts, only those of our methods are hidden that are entered while recording.
        # So whatever follows a start or a resumption has a method of its own.
        def unlock = (@lock.unlock if @lock.owned?)

        def add(run)
          cut
          @runs << run
        end

        def follow_runs
          Native.count_allocation_lines(@runs.any?(&:track_allocations?))
          @runs.all?(&:paused) ? Native.pause : Native.resume
        end

        def open_trace(measure)
          @elapsed_ns = {}
          @pid = nil
          Rbsight.start(mode: :trace, measure:)
          @open = true
        end

        def close_trace
          return unless @open

          @open = false
          Native.count_allocation_lines(false)
          Native.stop if Native.recording?
          Native.resume_outer
        end

        def add_measure(measure)
          return if @elapsed_ns.key?(measure)

          Recording::Options.new(mode: :trace, measure:) # raises if this machine cannot
          cut
          Native.resume
          @elapsed_ns[measure] = 0
          Native.prepare_measure(measure.name, Recording::Probes)
        end

        # A forked child records from the fork on.
        def begin_in_this_process
          @pid = Process.pid
          @elapsed_ns.transform_values! { 0 }
          @runs.each { _1.laps.clear }
        end

        def cut
          begin_in_this_process if @pid != Process.pid
          traces = @elapsed_ns.keys.to_h { [_1, Native.snapshot_and_reset(_1.name)] }
          allocations = Native.take_allocation_lines
          laps = traces.to_h { |measure, trace| [measure, Lap.new(trace, allocations, duration_of(trace, measure))] }
          # A profile that is alone pauses the recording itself, with no cut.
          @runs.each { _1.laps << laps.fetch(_1.measure) if @runs.one? || !_1.paused }
        end

        def duration_of(trace, measure)
          before = @elapsed_ns.fetch(measure)
          (@elapsed_ns[measure] = trace.dig("processes", 0, "duration_ns")) - before
        end
      end
    end
    private_constant :Lap, :SharedTrace
  end
end
