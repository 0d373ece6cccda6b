# frozen_string_literal: true

require_relative "../analysis/causes"
require_relative "../analysis/entries"
require_relative "units"

module Rbsight
  module Report
    # Sentences about waits and slow entries, which the reports and the findings share.
    module WaitWords
      DOING = { "running" => "running", "gc" => "collecting garbage", "sql" => "in SQL", "sleep" => "asleep",
                "lock" => "waiting for a lock", "gvl" => "waiting for the GVL", "pool" => "waiting for a connection",
                "queue" => "waiting for a queue or condition", "join" => "waiting for a thread",
                "io" => "waiting for I/O", "cpu" => "waiting for a CPU" }.freeze

      class << self
        def at(cause, line)
          return DOING.fetch(cause) if Analysis::Causes::ANYWHERE.include?(cause)

          "#{DOING.fetch(cause)} #{line.place ? "at" : "in"} #{line}"
        end

        def holder(holder)
          name = holder.line.function.name
          place = holder.line.place
          who = place&.include?(name.delete_prefix("block in ")) ? place : [name, *place].join(" at ")
          "#{who} (#{DOING.fetch(holder.cause)})#{" in #{holder.unit}" if holder.unit}"
        end

        def deadlock(cycle)
          waits = cycle.zip(cycle.rotate).map { |(thread, line), (other, _)| "#{thread} waits at #{line} for #{other}" }
          "Deadlock: #{waits.join("; ")}."
        end

        # It names what makes up a tenth or more of the difference.
        def tail(tail, most: 3)
          parts = tail.parts.first(most).select { _1.last * 10 >= tail.excess_ns }
                      .map { |cause, line, time| "#{Units.duration(time)} #{at(cause, line)}" }
          "#{slowest(tail)} #{Units.duration(tail.excess_ns)} more than the median" \
            "#{parts.empty? ? ", for no one reason" : ": #{parts.join(", ")}"}."
        end

        private

        def slowest(tail)
          all = tail.latencies
          return "The slowest 1% of #{all.value} take" if all.times >= 100

          "The slowest of #{all.times} #{Analysis::Entries.noun(all.key)} of #{all.value} takes"
        end
      end
    end
  end
end
