# frozen_string_literal: true

module Rbsight
  module Analysis
    # Tells what the tests in YJIT's and ZJIT's code are for, from the shapes that both give them.
    module JitGuards
      # By the instruction that sets the flags.
      KINDS = {
        /\Acmp .*qword ptr \[(?!rbx|r13|rbp)\w+ \+ 8\]/ => "class guard",
        /\Acmp dword ptr \[\w+ \+ 4\], / => "shape guard",
        /\Atest [^,]+, 1\z/ => "Integer guard",
        /\Atest [^,]+, 7\z/ => "heap object guard"
      }.freeze
      INTERRUPT_FLAG = /\[r12 \+ 0x20\]/

      class << self
        # By address, for [address, text] pairs and the addresses of the branches that lead to side exits.
        def marks(instructions, exits)
          texts = instructions.map(&:last)
          instructions.each_with_index.filter_map do |(address, text), index|
            mark = exits.include?(address) ? exit_mark(text, texts.first(index).last(3)) : guard(text, texts[index + 1])
            [address, mark] if mark
          end.to_h
        end

        private

        def guard(test, following)
          KINDS.find { |shape, _| shape.match?(test) }&.last if following&.match?(/\Aj(?!mp)/)
        end

        def exit_mark(branch, before)
          return "side exit on overflow" if branch.start_with?("jo ")

          before.any?(INTERRUPT_FLAG) ? "side exit on an interrupt" : "side exit"
        end
      end
    end
  end
end
