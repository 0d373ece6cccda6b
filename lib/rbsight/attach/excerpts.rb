# frozen_string_literal: true

require_relative "procfs"

module Rbsight
  module Attach
    # The source lines for a profile that was recorded from outside: a short method whole, and else the sampled lines.
    class Excerpts
      WHOLE_LINES = 120
      LONGEST_LINE = 500

      def initialize(pid)
        @pid = pid
        @user = Procfs.user_of(pid)
        # A file that has changed since may not be what the process loaded.
        @started_at_ns = Procfs.started_at_ns(pid)
        @mounts = mounts_of(pid)
      end

      def of(tables)
        pairs = tables.frames.fetch("function").to_a.zip(tables.frames.fetch("line").to_a)
        pairs.group_by { |id, _| tables.functions[id].file }.flat_map do |file, frames|
          text = read(file) or next []
          frames.group_by(&:first).flat_map do |id, own|
            excerpts(id, lines_of(tables.functions[id], own.map(&:last)), text)
          end
        end
      end

      private

      def mounts_of(pid)
        File.readlink("/proc/#{pid}/ns/mnt")
      rescue SystemCallError
        nil
      end

      def root = @mounts == mounts_of("self") ? "" : "/proc/#{@pid}/root"

      # The process names the file, so we read none that it could not read itself.
      def read(file)
        return unless file&.start_with?("/") && !file.include?("\0")

        path = "#{root}#{file}"
        return unless @user == Process.euid || open_to_it?(path)

        text = Native.read_source(path, @started_at_ns)
        text.delete_prefix("\uFEFF").lines(chomp: true) if text && !text.include?("\0")
      rescue SystemCallError
        nil
      end

      def open_to_it?(path) = File.stat(path).then { _1.uid == @user || _1.world_readable? }

      # Outside methods is where programs keep their keys and settings.
      def lines_of(function, sampled)
        first = function.line.to_i
        last = function.last_line.to_i
        in_method = !function.name.match?(/\A(?:(?:block|eval) in )?</)
        in_method && last - first < WHOLE_LINES ? [*first..last] | sampled : sampled
      end

      def excerpts(id, lines, text)
        lines.uniq.grep(1..text.size).sort.chunk_while { |last, line| line == last + 1 }.map do |run|
          shown = text[run.first - 1, run.size].map { _1.size > LONGEST_LINE ? "#{_1[0, LONGEST_LINE]}…\n" : "#{_1}\n" }
          Model::Excerpt.new(id, run.first, shown.join).freeze
        end
      end
    end
  end
end
