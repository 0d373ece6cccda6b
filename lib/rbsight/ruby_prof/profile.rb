# frozen_string_literal: true

require_relative "exclude_common_methods"
require_relative "run"
require_relative "tree_builder"

module RubyProf
  # A profiler while it runs, and its result once it has stopped.
  class Profile
    # Cycles are given as seconds of the wall clock.
    MODES = { wall: [WALL_TIME, "wall_time", "Wall Time"], cycles: [WALL_TIME, "wall_time", "Wall Time"],
              cpu: [PROCESS_TIME, "process_time", "Process Time"],
              allocations: [ALLOCATIONS, "allocations", "Allocations"] }.freeze
    private_constant :MODES

    def self.profile(settings = {}, **options, &) = new(settings, **options).profile(&)

    def initialize(settings = {}, **options)
      configure(**settings, **options)
    end

    def measure_mode = MODES.fetch(@measure)[0]
    def measure_mode_string = MODES.fetch(@measure)[1]
    def measure_mode_name = MODES.fetch(@measure)[2]
    def track_allocations? = @track_allocations
    def running? = !@run.nil?
    def paused? = @run&.paused || false

    def profile(&block)
      raise ArgumentError, "RubyProf::Profile#profile needs a block; #start records without one" unless block

      run = begin_run(block.source_location)
      begin
        run.in_view(block, self)
      rescue Exception => e # rubocop:disable Lint/RescueException -- as ruby-prof does, even for `exit`
        raise if @allow_exceptions

        suppressed(e)
      ensure
        stop if running?
      end
      self
    end

    def start
      from = caller_locations(1, 1)&.first
      begin_run(from && [from.path, from.lineno])
      self
    end

    def stop
      run = current_run
      begin
        SharedTrace.leave(run)
      ensure
        @run = nil
      end
      @finished = run
      self
    end

    def pause
      SharedTrace.pause(current_run, true)
      self
    end

    def resume(&block)
      run = current_run
      SharedTrace.pause(run, false)
      return self unless block

      begin
        run.in_view(block, self)
      ensure
        pause if running?
      end
    end

    def exclude_method!(owner, name)
      refuse_if_running
      @excluded[Identity.of_method(owner, name).key] = true
      self
    end

    def exclude_methods!(owner, *names) = names.flatten.each { exclude_method!(owner, _1) }
    def exclude_singleton_methods!(owner, *names) = exclude_methods!(owner.singleton_class, *names)
    def exclude_common_methods! = ExcludeCommonMethods.apply!(self)

    def threads = result.dup
    def remove_thread(thread) = result.delete(thread)

    # A fiber has one entry.
    def add_thread(thread) = result.delete_if { _1.fiber_id && _1.fiber_id == thread.fiber_id }.push(thread).last

    # Joins the threads and fibers whose root is the same method.
    def merge!
      groups = result.group_by { _1.call_tree.target }.values
      @threads = groups.map { |group| group.fetch(0).tap { |first| group.drop(1).each { first.merge!(_1) } } }
      self
    end

    # The result as an Rbsight::Profile, for rbsight's own reports.
    def to_rbsight = Rbsight::Profile.from_tables(tables(threads))

    def inspect = "#<#{self.class} #{measure_mode_string}#{", running" if running?}>"

    private

    def configure(measure_mode: nil, track_allocations: false, allow_exceptions: false, exclude_common: false,
                  include_threads: nil, exclude_threads: nil)
      @measure = Run.measure_of(measure_mode)
      @track_allocations = track_allocations ? true : false
      @allow_exceptions = allow_exceptions
      @only = include_threads && thread_list(:include_threads, include_threads)
      @except = thread_list(:exclude_threads, exclude_threads || [])
      @excluded = {}
      @threads = []
      @process = {}
      @run = @finished = nil
      exclude_common_methods! if exclude_common
    end

    def thread_list(option, threads)
      raise TypeError, "#{option} must be an Array of threads" unless threads.is_a?(Array) && threads.all?(::Thread)

      threads.dup
    end

    # A class such as Set need not be loaded yet.
    def exclude_by_name(owner, names)
      refuse_if_running
      names.each { @excluded["#{owner}##{_1}"] = true }
    end

    def begin_run(place)
      refuse_if_running
      run = Run.new(@measure, only: @only, except: @except, track_allocations: @track_allocations, place:)
      @finished = nil
      @threads = []
      @exclusions = @excluded.dup
      SharedTrace.join(run)
      @run = run
    end

    def current_run = @run || raise("this profile is not running: call #start first")
    def refuse_if_running = (raise "this profile is already running" if running?)

    def suppressed(error)
      return if error.is_a?(SystemExit)

      warn "rbsight: the profiled block ended early with #{error.class}; allow_exceptions: true lets that through"
    end

    # The objects are made when they are first asked for, so that stopping is quick.
    def result
      run = @finished or return @threads

      @finished = nil
      @process = describe(run.laps)
      @process.fetch("losses").each { |loss, count| warn "rbsight: this profile is incomplete (#{loss}: #{count})" }
      @threads = TreeBuilder.new(run, @exclusions).threads
    end

    def describe(laps)
      process = laps.last.trace.dig("processes", 0)
      lost = @track_allocations && laps.any? { _1.allocations.fetch("incomplete") }
      command = ::File.file?($PROGRAM_NAME) ? $PROGRAM_NAME : $PROGRAM_NAME.scrub[%r{\A[\w./-]*}]
      process.merge("command" => command, "duration_ns" => laps.sum(&:duration_ns),
                    "details" => process.fetch("details").slice("c_calls"),
                    "losses" => process.fetch("losses").merge(lost ? { "allocation_tracking" => 1 } : {}))
    end

    def tables(threads, **options)
      require_relative "tables_builder"
      result
      TablesBuilder.new(@measure == :cycles ? :wall : @measure, @process, **options).tables(threads)
    end

    def marshal_dump = [result, @measure, @track_allocations, @process]

    def marshal_load(dumped)
      configure(measure_mode: WALL_TIME)
      @threads, @measure, @track_allocations, @process = dumped
    end
  end
end
