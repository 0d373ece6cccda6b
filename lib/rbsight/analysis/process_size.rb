# frozen_string_literal: true

module Rbsight
  module Analysis
    # What the processes' memory was made of, in bytes by part. `resident` is 0 where the system does not say.
    module ProcessSize
      PARTS = %i[resident live free jit].freeze

      class << self
        # [at the start, at the end] over all processes; empty if a part is not known.
        def of(tables)
          periods = tables.processes.sort_by(&:started_at_ns).group_by(&:pid).values
          sizes = [at("start", periods.map(&:first)), at("end", periods.map(&:last))].compact
          sizes.size == 2 ? sizes : []
        end

        private

        def sum(processes, detail) = processes.map { _1.details[detail] }.grep(Integer).sum

        # A string's spare room may never have been touched, and so count as live and not as resident.
        def at(moment, processes)
          return if processes.empty? || !processes.all? { _1.details["live_bytes_at_#{moment}"] }

          size = PARTS.to_h { [_1, sum(processes, "#{_1}_bytes_at_#{moment}")] }
          size.merge(rest: [size.fetch(:resident) - size.except(:resident).values.sum, 0].max)
        end
      end
    end
  end
end
