# frozen_string_literal: true

require_relative "../report/formats"

module Rbsight
  module Attach
    # One process of `rbsight dump`, for people.
    class DumpText
      STATES = { "running" => "running", "gc_mark" => "in the GC, marking", "gc_sweep" => "in the GC, sweeping" }.freeze
      WAITS = { "queue" => "waiting on a queue", "condition" => "waiting on a condition variable", "sleep" => "asleep",
                "child" => "waiting for a child process", "ractor" => "waiting for a Ractor",
                "unknown" => "blocked, on what is unknown" }.freeze
      NAMED = 5
      # Frames that repeat more often than this are counted, not listed.
      REPEATS = 3

      def initialize(process, terminal)
        @process = process
        @threads = process.fetch("threads")
        @terminal = terminal
      end

      def write
        line("Process #{@process["pid"]}: #{@process["command"]} (Ruby #{@process["ruby"]}, " \
             "#{Report::Units.plural(@threads.size, "thread")}#{", stopped" if @process["stopped"]})", :bold)
        @process.fetch("deadlocks").each { write_deadlock(_1) }
        groups = @threads.group_by { [doing(_1), *_1.values_at("ractor", "stack", "native_stack")] }
        groups.each_value { write_group(_1) }
      end

      private

      def line(text, style = nil) = @terminal.line(@terminal.paint(Report::Terminal.safe(text), style))
      def thread(id) = @threads.fetch(id - 1)
      def label(id) = "thread #{id} (#{thread(id)["name"]})"

      def write_deadlock(ids)
        @terminal.line
        line("Deadlock:", :red)
        ids.each do |id|
          frame = thread(id)["stack"].to_a.find { Model::SourcePath.origin(_1["file"]) != :core }
          line("  #{label(id)}#{", at #{place(frame)}," if frame} is #{doing(thread(id))}", :red)
        end
      end

      def write_group(threads)
        first = threads.first
        @terminal.line
        line("#{heading(threads)}#{" in Ractor #{first["ractor"]}" if first["ractor"] > 1}: #{doing(first)}", :bold)
        first["native_stack"]&.each { line("    #{native(_1)}", :dim) }
        first["stack"] ? write_stack(first["stack"]) : line("    (its stack changed too fast to be read)", :dim)
      end

      def heading(threads)
        names = threads.map { _1["name"] }.uniq
        ids = threads.map { _1["id"] }.chunk_while { |last, id| id == last + 1 }.map { _1.minmax.uniq.join("-") }
        "#{threads.one? ? "Thread" : "Threads"} #{ids.join(", ")} " \
          "(#{[*names.first(NAMED), *("…" if names.size > NAMED)].join(", ")})"
      end

      def doing(thread)
        wait = thread["wait"]
        return "#{STATES.fetch(thread["state"])}#{" without the GVL" unless thread["holds_gvl"]}" unless wait
        return "stopped while it ran" if @process["stopped"] && thread["holds_gvl"]

        "#{waiting(wait)}#{", holding the GVL" if thread["holds_gvl"]}"
      end

      def waiting(wait)
        holder = wait["holder"]&.then { label(_1) }
        case wait["kind"]
        when "gvl" then "waiting for the GVL#{", held by #{holder}" if holder}"
        when "lock" then "waiting for a #{wait["subject"]}, #{holder ? "held by #{holder}" : "whose holder is unknown"}"
        when "join" then "joining #{holder}"
        when "io" then "waiting for I/O#{" on #{wait["subject"]}" if wait["subject"]}"
        else WAITS.fetch(wait["kind"])
        end
      end

      def write_stack(frames)
        frames.chunk_while { |inner, outer| inner == outer }.each do |same|
          (same.size > REPEATS ? same.first(1) : same).each { write_frame(_1) }
          line("    … and #{Report::Units.count(same.size - 1)} more of the same", :dim) if same.size > REPEATS
        end
      end

      def write_frame(frame)
        where = @terminal.paint(Report::Terminal.safe(place(frame).to_s), :dim)
        @terminal.line("    #{Report::Terminal.safe(frame["function"])}  #{where}")
      end

      def place(frame) = Model::SourcePath.place(frame["file"], frame["line"])

      def native(frame)
        "#{frame["function"] || "0x#{frame["address"].to_s(16)}"}  [#{frame["library"][%r{[^/]*\z}]}]"
      end
    end
  end
end
