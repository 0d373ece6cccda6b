# frozen_string_literal: true

require_relative "../../analysis/listings"
require_relative "../../analysis/machine_code"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The machine code of the hottest functions, with the time of each instruction, between its source lines.
      class Asm < Base
        DEFAULTS = { vm_frames: true }.freeze
        FUNCTIONS = 3
        WHOLE_INSTRUCTIONS = 150
        CONTEXT_INSTRUCTIONS = 4

        def write(io)
          raise Error, "asm needs a profile recorded with --native: only that holds machine code" unless tables.native?

          Analysis::Disassembler.check
          super
        end

        private

        def code = @code ||= Analysis::MachineCode.new(tables)

        def write_body
          ids = chosen
          shown = view.limited(ids, FUNCTIONS)
          return note("No sample fell in machine code that the profile holds.") if shown.empty?

          shown.each { write_function(_1) }
          rest = ids.size - shown.size
          note("… #{Units.plural(rest, "more function")} (--limit 0 shows all, --focus picks one)") if rest.positive?
          note("An interrupt lands after the instruction that took the time: look just above a hot one too.")
        end

        # With --focus, those that it names; or what they call, if they are interpreted or only pass the work on.
        def chosen
          ids = code.function_ids.select { code.amount_of(_1) >= view.floor }
          named = ids.select { view.filter.focus&.match?(tables.functions[_1].name) }
          named.empty? ? ids : named
        end

        def write_function(id)
          function = tables.functions[id]
          kind = function.kind == "native" ? "C function" : "JIT code"
          own = amount(code.amount_of(id))
          terminal.paragraph("#{function.name}  #{place(function)}  (#{kind}, #{own} self)", :bold)
          table = Table.new(terminal, %w[self self% address], "", keep: :start)
          add_instructions(table, code.listing(id),
                           Analysis::Listings.text_of(tables.sources.select { _1.function == id }))
          table.write
          terminal.line
        end

        def add_instructions(table, listing, source)
          line = nil
          near_samples(listing).each_with_index do |stretch, index|
            table.add(["", "", "…"], "", style: :dim) if index.positive?
            stretch.each do |instruction|
              add_source(table, instruction.line, source) if instruction.line && instruction.line != line
              line = instruction.line || line
              add_instruction(table, instruction)
            end
          end
        end

        # Stretches of consecutive instructions. Of long code, only those around the sampled ones, unless --limit is 0.
        def near_samples(listing)
          kept = listing.each_index.to_a
          if listing.size > WHOLE_INSTRUCTIONS && view.limit(1)
            sampled = kept.select { listing[_1].amount.positive? }
            kept &= sampled.flat_map { [*(_1 - CONTEXT_INSTRUCTIONS)..(_1 + CONTEXT_INSTRUCTIONS)] }
          end
          kept.chunk_while { |last, index| index == last + 1 && listing[index].follows }.map { listing.values_at(*_1) }
        end

        def add_source(table, line, source)
          table.add(["", "", "line #{line}"], source.fetch(line, "").strip.tr("\t", " "), style: :green)
        end

        def add_instruction(table, instruction)
          time = instruction.amount
          cells = time.positive? ? [amount(time), share(time)] : ["", ""]
          table.add([*cells, format("0x%x", instruction.address)], "  #{instruction.text}",
                    place: instruction.mark && "; #{instruction.mark}", style: (:bold if time * 50 >= view.whole))
        end
      end
    end
  end
end
