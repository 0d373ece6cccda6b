# frozen_string_literal: true

require_relative "request_folder"

module Rbsight
  module Integrations
    # The recording of one request. It covers every thread, as all recordings do, and is cut down as it ends.
    class RequestRecording
      KEY = "request"

      attr_reader :name

      # Raises Error if a recording is running.
      def initialize(name, options, errors)
        @name = name
        @errors = errors
        @thread = Thread.current
        @pid = Process.pid
        @started = now
        @shares_thread = !Fiber.scheduler.nil?
        Rbsight.start(**options)
      end

      def seconds = now - @started
      def log(message) = @errors.call(message)

      # nil in a child that the request has forked. `in_time` says that its thread has served nothing else since.
      def stop(in_time:)
        profile = Rbsight.stop
        return unless Process.pid == @pid

        whole_thread = in_time && !@shares_thread && Thread.current == @thread && !profile.tables.sites?
        Profile.from_tables(cut(profile.tables, whole_thread))
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      # A fiber that is older than the request lacks its label, so on a thread that the request has to itself, the
      # unlabelled work is kept too.
      def cut(tables, whole_thread)
        require_relative "../profile/filter"
        thread = own_thread(tables) if whole_thread
        kept = []
        ids = tables.contexts.map do |context|
          wanted = context.labels[KEY] == name || (context.thread == thread && context.labels.empty?)
          wanted ? (kept << context).size - 1 : -1
        end
        tables = tables.with(contexts: kept).remap("context", Column.from(ids))
        Model::ContextFilter.new.keep_threads_by_id(tables) { |id| kept.any? { _1.thread == id } }
      end

      def own_thread(tables)
        entered = tables.entries.select { _1.key == KEY }.map { tables.contexts[_1.context] }
        thread = entered.find { _1.labels[KEY] == name }&.thread
        thread if thread && tables.threads[thread].number.positive?
      end
    end
  end
end
