# frozen_string_literal: true

require_relative "../../analysis/machine_code"

module Rbsight
  module Report
    module Html
      # The machine code of the hottest functions of a native profile, disassembled for the page.
      class CodeListings
        FUNCTIONS = 20
        WHOLE_INSTRUCTIONS = 120
        CONTEXT_INSTRUCTIONS = 6

        def initialize(view)
          @view = view
        end

        # `fault` says why there are no listings, on a machine that cannot make them.
        def to_h
          return { listings: [], fault: nil } unless @view.tables.native?

          fault = Analysis::Disassembler.fault
          { listings: fault ? [] : listings, fault: }
        end

        private

        # The view's own tables have lost their addresses.
        def listings
          code = Analysis::MachineCode.new(@view.filter.apply(@view.unfiltered))
          # C functions would take every place from the methods of a real program.
          kinds = code.function_ids.partition { @view.tables.functions[_1].kind == "native" }
          (code.function_ids & kinds.flat_map { @view.limited(_1, FUNCTIONS) }).map do |id|
            { fn: id, amount: code.amount_of(id), stretches: stretches(code.listing(id)) }
          end
        end

        # Of long code, only the instructions around those that were sampled.
        def stretches(listing)
          sampled = listing.each_index.select { listing[_1].amount.positive? }
          near = sampled.flat_map { ((_1 - CONTEXT_INSTRUCTIONS)..(_1 + CONTEXT_INSTRUCTIONS)).to_a }
          kept = listing.size <= WHOLE_INSTRUCTIONS ? listing.each_index.to_a : listing.each_index.to_a & near
          kept.chunk_while { |last, index| index == last + 1 && listing[index].follows }
              .map { |indexes| indexes.map { row(listing[_1]) } }
        end

        def row(instruction)
          [format("0x%x", instruction.address), instruction.text, instruction.amount, instruction.line,
           instruction.mark]
        end
      end
    end
  end
end
