# frozen_string_literal: true

require_relative "disassembler"
require_relative "jit_guards"

module Rbsight
  module Analysis
    # The instructions of the C functions and JIT-compiled methods that samples fell in, with the amount of each.
    # It needs the tables as they were recorded, with the VM's frames.
    class MachineCode
      # `line` is nil where it is not known. `follows` is false for the first of a stretch of code.
      Instruction = Struct.new(:address, :text, :amount, :line, :mark, :follows)
      Hit = Struct.new(:process, :address, :line, :amount)

      def initialize(tables)
        @tables = tables
      end

      # Of those whose code the profile holds, hottest first.
      def function_ids = hits.keys.select { pieces_of(_1).any? }.sort_by { [-amount_of(_1), _1] }
      def amount_of(id) = hits.fetch(id, []).sum(&:amount)

      # Equal code in several processes is listed once.
      def listing(id)
        reached = nil
        pieces_of(id).sort_by { |piece, _| [piece.address, piece.hex] }.flat_map do |piece, piece_hits|
          rows = instructions(piece, piece_hits.group_by(&:address))
          rows.first&.follows = piece.address == reached
          reached = end_of(piece)
          rows
        end
      end

      private

      def end_of(piece) = piece.address + (piece.hex.size / 2)

      # By the function whose code it is: for JIT code, the Ruby method above it.
      def hits
        @hits ||= rows_in_native_code.each_with_object({}) do |(frame, method_frame, context, amount), found|
          function, line, address = fields_of(frame)
          function, line = fields_of(method_frame) if @tables.functions[function].role == "jit" && method_frame >= 0
          process = @tables.threads[@tables.contexts[context].thread].process
          (found[function] ||= []) << Hit.new(process, address, line, amount)
        end
      end

      def rows_in_native_code
        return [] unless @tables.frames.key?("address")

        stacks = @tables.measurements.fetch("stack")
        frames = [@tables.stacks.fetch("frame"), @tables.method_frames].map { _1.take(stacks) }
        rows = @tables.frames.fetch("address").take(frames.first).rows_at_least(1)
        [*frames, *@tables.measurements.fetch_values("context", @tables.amount)].map { _1.take(rows).to_a }.transpose
      end

      def fields_of(frame) = @tables.frames.fetch_values("function", "line", "address").map { _1[frame] }

      # The pieces of code that hold a function's hits, each with those hits.
      def pieces_of(id)
        (@pieces_of ||= {})[id] ||= begin
          owner = @tables.functions[id].kind == "native" ? id : :jit
          hits.fetch(id, []).group_by { piece_at(owner, _1) }.except(nil)
        end
      end

      def piece_at(owner, hit)
        pieces = pieces_by_owner.fetch([owner, hit.process], [])
        after = pieces.bsearch_index { _1.address > hit.address } || pieces.size
        piece = pieces[after - 1] if after.positive?
        piece if piece && hit.address < end_of(piece)
      end

      def pieces_by_owner
        @pieces_by_owner ||=
          @tables.machine_code.sort_by(&:address)
                 .group_by { [@tables.functions[_1.function].role == "jit" ? :jit : _1.function, _1.process] }
                 .transform_values { |pieces| pieces.map { |piece| piece.dup.tap { _1.process = 0 } } }
      end

      def instructions(piece, hits_by_address)
        decoded = Disassembler.instructions(piece.hex, piece.address)
        marks = marks_of(piece, decoded)
        lines = lines_of(piece, hits_by_address)
        decoded.map do |address, text|
          Instruction.new(address, text, hits_by_address.fetch(address, []).sum(&:amount), lines[address]&.nonzero?,
                          marks[address], true)
        end
      end

      # By address: the function that an instruction calls, or in JIT code what it guards against.
      def marks_of(piece, decoded)
        callees = (piece.callees || {}).transform_keys { piece.address + _1.to_i }
        exits = piece.exits&.map { piece.address + _1 }
        exits ? callees.merge(JitGuards.marks(decoded, exits)) : callees
      end

      # By address. A C function has a table of them; of JIT code, only the sampled instructions' are known.
      def lines_of(piece, hits_by_address)
        return hits_by_address.transform_values { _1.first.line } if piece.exits

        changes = piece.lines.to_a.each_slice(2).to_h { [piece.address + _1.fetch(0), _1.at(1)] }
        line = nil
        (piece.address...end_of(piece)).to_h { [_1, line = changes.fetch(_1, line)] }
      end
    end
  end
end
