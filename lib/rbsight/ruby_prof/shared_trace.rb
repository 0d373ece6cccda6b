# frozen_string_literal: true

require_relative "../profile"

module Rbsight
  # Opened inside Rbsight, here and in the files beside this, to reach its private constants.
  module ::RubyProf
    # The thread that has a row in the trace: its object id, that of its first fiber, and the place of its block.
    Owner = Struct.new(:id, :fiber_id, :file, :line)
    # A part of the trace, with the owners by row.
    Lap = Struct.new(:trace, :allocations, :owners, :duration_ns)

    # The process's one recording, shared by all the profiles that are running. Whenever one of them starts, pauses
    # or stops while another runs, the trace is cut, and the lap goes to those that were listening.
    module SharedTrace
      SHOW_THREAD = ::Thread.instance_method(:to_s)

      @runs = []
      @lock = Mutex.new

      class << self
        def join(run)
          exclusively do
            @runs.empty? ? open_trace(run.measure) : check_measure(run.measure)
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
          refuse_shared_rows unless run.named_threads.all? { note(_1) }
          cut
          @runs << run
        end

        def follow_runs
          Native.count_allocation_lines(@runs.any?(&:track_allocations?))
          @runs.all?(&:paused) ? Native.pause : Native.resume
        end

        def open_trace(measure)
          Rbsight.start(mode: :trace, measure:)
          @measure = measure
          @pid = nil
          @watch = TracePoint.new(:thread_begin) { note(::Thread.current, Fiber.current) }.tap(&:enable)
        end

        def close_trace
          watch = @watch or return

          @watch = nil
          watch.disable
          Native.count_allocation_lines(false)
          Native.stop if Native.recording?
          Native.resume_outer
        end

        def check_measure(measure)
          return if measure == @measure

          raise Error, "profiles that run at once must share a measure mode, and one of #{@measure} is running"
        end

        def refuse_shared_rows
          raise Error, "threads cannot be included or excluded past the first 256, as later ones share their figures"
        end

        # A forked child records from the fork on, and numbers its threads anew.
        def begin_in_this_process
          @pid = Process.pid
          @owners = {}
          @elapsed_ns = 0
          @runs.each { _1.laps.clear }
        end

        def note(thread, first_fiber = nil)
          begin_in_this_process if @pid != Process.pid
          row = Native.thread_row(thread) or return

          owner = @owners[row] ||= owner_of(thread)
          owner.fiber_id ||= first_fiber&.__id__
          row
        end

        def owner_of(thread)
          shown = SHOW_THREAD.bind_call(thread).b.sub("@#{thread.name} ".b, " ")
          file, line = shown.match(/ (.+):(\d+) [a-z_ -]+>\z/m)&.captures
          Owner.new(thread.__id__, nil, file&.force_encoding(Encoding::UTF_8), line&.to_i)
        end

        def cut
          note(::Thread.current, (Fiber.current if Run.on_first_fiber?))
          ::Thread.list.each { note(_1) }
          trace, allocations = Native.snapshot_and_reset
          elapsed_ns = trace.dig("processes", 0, "duration_ns")
          lap = Lap.new(trace, allocations, @owners.dup, elapsed_ns - @elapsed_ns)
          @elapsed_ns = elapsed_ns
          # A profile that is alone pauses the recording itself, with no cut.
          @runs.each { _1.laps << lap if @runs.one? || !_1.paused }
        end
      end
    end
    private_constant :Owner, :Lap, :SharedTrace
  end
end
