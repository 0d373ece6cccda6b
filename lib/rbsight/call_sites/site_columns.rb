# frozen_string_literal: true

module Rbsight
  module CallSites
    # Finds where on its line a call's name stands. Bytecode has only the id of a syntax node, so this parses the file.
    class SiteColumns
      PRISM = RUBY_DESCRIPTION.include?("+PRISM")
      FILES_KEPT = 64

      @recent = {}

      class << self
        # In bytes from 0; nil if the file is gone or no longer has such a call there.
        def find(file, line, name, node_id) = of(file)&.find(line, name, node_id)

        private

        # A file is read and parsed once, for as long as it stays the same and is among the last that were asked for.
        def of(file)
          return unless file && File.absolute_path?(file) && (stat = File.stat(file)).file?

          key = [file, stat.ino, stat.size, stat.ctime]
          columns = @recent.delete(key) || new(file)
          @recent.shift if @recent.size >= FILES_KEPT
          @recent[key] = columns
        rescue SystemCallError
          nil
        end
      end

      def initialize(file)
        @file = file
        @lines = File.binread(file).lines
      end

      def find(line, name, node_id)
        text = @lines[line - 1] if line.positive?
        return unless text

        word = name.to_s.b.sub(/(?<=\w)=\z/n, "").sub(/\A\[\]=?\z/n, "[").delete_suffix("@")
        pattern =
          Regexp.new(word.match?(/\A\w/n) ? "(?<![\\w@$])#{Regexp.escape(word)}(?![\\w?!])" : Regexp.escape(word),
                     Regexp::NOENCODING)
        first = text.index(pattern)
        return first if first.nil? || first == text.rindex(pattern)

        start_line, start = starts[node_id]
        text.index(pattern, start_line == line ? start : 0) if start_line && start_line <= line
      end

      private

      # By node id, the line and column from which to look for the name: the end of the receiver, if there is one.
      def starts
        @starts ||= PRISM ? starts_by_prism : starts_by_parse_y
      rescue SyntaxError, LoadError, SystemCallError
        @starts = {}
      end

      def each_node(root)
        pending = [root]
        while (node = pending.pop)
          pending.concat(yield(node))
        end
      end

      def starts_by_prism
        require "prism"
        {}.tap do |starts|
          each_node(Prism.parse_file(@file).value) do |node|
            place = (node.message_loc if node.respond_to?(:message_loc)) || node.location
            starts[node.node_id] = [place.start_line, place.start_column]
            node.compact_child_nodes
          end
        end
      end

      def starts_by_parse_y
        {}.tap do |starts|
          each_node(quietly { RubyVM::AbstractSyntaxTree.parse_file(@file) }) do |node|
            receiver = node.children.first if %i[CALL OPCALL QCALL ATTRASGN].include?(node.type)
            starts[node.node_id] =
              receiver ? [receiver.last_lineno, receiver.last_column] : [node.first_lineno, node.first_column]
            node.children.grep(RubyVM::AbstractSyntaxTree::Node)
          end
        end
      end

      # The parser would repeat the file's warnings.
      def quietly
        verbose = $VERBOSE
        $VERBOSE = nil
        yield
      ensure
        $VERBOSE = verbose
      end
    end
  end
end
