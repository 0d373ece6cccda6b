# frozen_string_literal: true

require_relative "units"
require_relative "call_notes"
require_relative "memory_notes"
require_relative "portable_notes"
require_relative "sample_notes"

module Rbsight
  module Report
    # What follows a report's table.
    class Notes
      LOSSES = {
        "truncated_calls" => "%s calls took paths past the node limit (--max-nodes). Their counts are exact, and " \
                             "their time is under (truncated).",
        "calls_on_cut_paths" => "%s calls took paths past the node limit (--max-nodes). The counts of methods and " \
                                "their callers are exact; in the tree they are under (truncated).",
        "uncounted_calls" => "%s calls were not counted, since the stack was about to overflow or memory ran out.",
        "ractors" => "Only the main Ractor is recorded; at least %s more ran.",
        "unrecorded_us" => "%s µs between periods are in no profile, and in none of these figures.",
        "own_recordings" => "Recordings that the program made itself, during which this one stood still: %s.",
        "silent_processes" => "Processes that did not answer at the end, and lack their last seconds: %s.",
        "mn_threads" => "With M:N threads, samples fall on the next safepoint and have no tier or native " \
                        "frames, and GVL waits count as blocked.",
        "allocations_after_ractor" => "Allocations were not counted after a Ractor started: this Ruby could crash.",
        "truncated_samples" => "%s samples had paths past the node limit (--max-nodes), and are under (truncated).",
        "dropped_samples" => "%s samples could not be kept. Their time is shared among the others.",
        "cut_stacks" => "%s samples were deeper than 20,000 frames. Their outer frames are replaced by (stack cut).",
        "truncated_objects" => "%s objects had paths past the node limit (--max-nodes), and are under (truncated).",
        "cut_objects" => "%s objects were made deeper than 20,000 frames, and are under (stack cut).",
        "objects_after_overflow" => "%s objects were not counted, between a stack's near overflow and the next GC.",
        "unmeasured_objects" => "%s objects were counted but lost from sight, so their bytes are missing.",
        "unknown_retention" => "Another Ractor was running, so it is unknown whether %s objects are retained.",
        "holders_cut" => "The holders cover only the %s objects that are nearest to the roots.",
        "cut_native_stacks" => "%s samples could not be unwound to the root. They lack their outer native frames only.",
        "untimed_collections" => "%s collections ran on other Ractors, and are not among the GC's pauses.",
        "calls_past_site_limit" => "There were too many call sites; %s calls were not counted.",
        "out_of_memory" => "Memory ran out, and %s events were lost.",
        "functions_past_limit" => "There were too many distinct methods; %s lookups went to (truncated).",
        "labels_past_limit" => "There were too many distinct labels; %s uses have the label rbsight=too many labels.",
        "entries_past_limit" => "There were too many distinct labels; %s entries into them were not counted.",
        "durations_past_limit" => "There were too many distinct labels; %s entries are in no percentile.",
        "events_past_limit" => "There were too many distinct events; %s queries and views were not counted.",
        "events_off_timeline" => "The timeline lacks the last %s queries and views. They are in the totals.",
        "unmeasured_fibers" => "%s fibers ran on virtual threads, which the JVM does not measure. Their calls count.",
        "killed_processes" => "Processes that were killed or crashed, and lost their last seconds: %s."
      }.freeze
      DROPPED = "(dropped samples)"

      def self.loss(reason, count) = LOSSES.fetch(reason, "#{reason}: %s").sub("%s", Units.count(count))

      def initialize(view)
        @view = view
        @tables = view.tables
        @sections = [(SampleNotes.new(view) if tables.samples?), (CallNotes.new(view) if tables.counts?),
                     (MemoryNotes.new(view) if tables.memory?)].compact
      end

      # What limits the meaning of any table's figures.
      def caveats
        [filter_note, *cut_notes, gems_note, *@sections.flat_map(&:caveats), *trace_notes,
         *PortableNotes.new(tables).to_a].compact
      end

      # With what else there is to say of the whole run, which only the flat report and the pages do.
      def all = [*@sections.flat_map(&:facts), *caveats]

      def warnings = tables.losses.map { |reason, count| warning(reason, count) }

      private

      attr_reader :view, :tables

      def amount(number) = Units.amount(number, tables.unit)

      # Some saved profiles have a frame for that time.
      def warning(reason, count)
        unless reason == "dropped_samples" && tables.functions.any? { _1.name == DROPPED }
          return Notes.loss(reason, count)
        end

        "#{Units.count(count)} samples could not be kept. Their time is under #{DROPPED}."
      end

      def trace_notes
        return [] unless tables.trace?

        jit = tables.processes.filter_map(&:jit).first
        [overhead_note, ("C methods count toward their Ruby callers." if without_c_calls?),
         ("Tracing turned #{jit} off: these are the interpreter's times." if jit && tables.measure != :allocations)]
      end

      def without_c_calls? = tables.processes.any? { _1.details["c_calls"] == false }

      def overhead_note
        return unless tables.timed?
        return "These are raw times, which include the cost of tracing." unless tables.metric?("overhead")

        "#{amount(tables.total("overhead"))} of tracing overhead was removed (--raw-times keeps it)."
      end

      def filter_note
        return unless view.filter.narrows? && !tables.sites?

        all = view.unfiltered.total(tables.amount)
        "The filters keep #{Units.percent(view.whole, all)} of #{amount(all)}; percentages are of what they keep."
      end

      def cut_notes
        after = tables.detail("after_ns").max.to_i
        [("The first #{Units.duration(after)} were skipped (--after)." if after.positive? && !tables.sites?),
         ("The figures of a range come from the timeline, and are estimates." if view.filter.cuts_time?),
         (estimate_note if view.filter.cuts_entries?)]
      end

      def estimate_note
        all = view.latencies.sum(&:times)
        kept = view.latencies.sum { _1.singles.size }
        "These are estimates, from the stacks of #{Units.count(kept)} of #{Units.count(all)} entries." if kept < all
      end

      def gems_note
        return unless view.filter.hides_gems? && !tables.sites?

        "Gems and the standard library count toward the code that called them."
      end
    end
  end
end
