# frozen_string_literal: true

require_relative "procfs"
require_relative "system_call"

module Rbsight
  module Attach
    # What every thread of one process is doing now. #take gives a process of `rbsight dump -f json`.
    class Dump
      # By the innermost methods. A condition variable waits in a method that is also a sleep, so it comes first.
      WAITS = { "condition" => /\A(?:Thread::ConditionVariable#wait|Monitor#wait(?:_for_cond)?)\z/,
                "queue" => /\AThread::(?:Sized)?Queue#(?:pop|push)\z/,
                "sleep" => /\A(?:Kernel[#.]|Thread::Mutex#)sleep\z|\AThread\.stop\z/,
                "child" => /\AProcess(?:::Status)?[#.]wait|\AKernel[#.]system\z/,
                "ractor" => /\ARactor(?:::Port)?[#.](?:take|receive|select|yield|join|value)\z/ }.freeze
      IO_METHOD = /\A(?:IO|\w*Socket|TCPServer|UNIXServer)[#.]/

      def initialize(process)
        @process = process
      end

      # nil if the process has ended meanwhile.
      def take
        threads = read or return
        rows = threads.each_with_index.map { |thread, index| row(thread, index, threads) }
        rows.zip(threads) { |row, thread| row["native_stack"] = native_stack(row, thread) }
        { "pid" => @process.pid, "command" => @process.command, "ruby" => @process.ruby,
          "stopped" => Procfs.stopped?(@process.pid), "deadlocks" => deadlocks(threads), "threads" => rows }
      end

      private

      def read
        document = @process.vm.dump or return
        functions = document.fetch("functions")
        document.fetch("threads").map do |thread|
          frames = thread["stack"]&.each_slice(2)&.map do |id, line|
            { "function" => functions[id]["name"], "file" => functions[id]["file"], "line" => line.nonzero? }
          end
          thread.merge("stack" => frames&.reverse)
        end
      end

      def row(thread, index, threads)
        { "id" => index + 1, **%w[name native_id ractor state holds_gvl].to_h { [_1, thread[_1]] },
          "wait" => wait_of(thread, threads), "stack" => thread["stack"] }
      end

      def wait(kind, holder: nil, subject: nil) = { "kind" => kind, "holder" => holder&.succ, "subject" => subject }

      def wait_of(thread, threads)
        case thread["state"]
        when "gvl_wait" then wait("gvl", holder: threads.index { _1["holds_gvl"] && _1["ractor"] == thread["ractor"] })
        when "blocked" then blocked_on(thread)
        end
      end

      def blocked_on(thread)
        names = thread["stack"].to_a.first(2).map { _1["function"] }
        lock = names.first&.start_with?("Monitor#") ? "Monitor" : "Mutex"
        return wait("lock", holder: thread["holder"], subject: lock) if thread["locking"]
        return wait("join", holder: thread["joins"]) if thread["joins"]

        kind_by_method(names)&.then { wait(_1) } || blocked_in_c(thread, names.first)
      end

      def kind_by_method(names)
        WAITS.find { |kind, pattern| names.first(kind == "condition" ? 2 : 1).any?(pattern) }&.first
      end

      # Elsewhere, the native thread's system call is the VM's own.
      def blocked_in_c(thread, name)
        in_c = thread["native_id"] && (thread["in_blocking_region"] || thread["holds_gvl"])
        return wait(name&.match?(IO_METHOD) ? "io" : "unknown") unless in_c

        call = SystemCall.new(@process, thread["native_id"])
        wait(call.kind || "unknown", subject: call.subject)
      end

      # They are read a moment after the Ruby stack, so they are kept only if that stays as it was.
      def native_stack(row, thread)
        return unless in_native_code?(row, thread) && unchanged?([thread])

        frames = @process.vm.native_stack(thread["native_id"]).fetch("frames")
        return if frames.empty? || !unchanged?([thread])

        frames.map { { "function" => _1["name"], "library" => _1["library"], "address" => _1["address"] } }
      end

      def in_native_code?(row, thread)
        return false unless thread["native_id"] && (thread["holds_gvl"] || thread["in_blocking_region"])

        row["wait"].nil? || row["wait"]["kind"] == "unknown" || thread["holds_gvl"]
      end

      def unchanged?(threads)
        again = read.to_a.to_h { [_1["address"], _1] }
        keys = %w[stack state locking for_ever]
        threads.all? { again[_1["address"]]&.slice(*keys) == _1.slice(*keys) }
      end

      # Threads are read one after another, so a circle of waits counts only if it is still there afterwards.
      def deadlocks(threads)
        awaited = threads.map { _1["holder"] || _1["joins"] if _1["state"] == "blocked" && _1["for_ever"] }
        circles(awaited).select { unchanged?(threads.values_at(*_1)) }.map { _1.map(&:succ) }
      end

      def circles(awaited)
        seen = {}
        awaited.each_index.filter_map do |index|
          path = []
          until index.nil? || seen[index]
            seen[index] = path << index
            index = awaited[index]
          end
          path.index(index)&.then { path.drop(_1) }
        end
      end
    end
  end
end
