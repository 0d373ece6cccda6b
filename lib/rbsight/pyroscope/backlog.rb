# frozen_string_literal: true

module Rbsight
  module Pyroscope
    # The periods in a folder that have not been sent. A file there lists the others, so that a restart sends none
    # twice, and whoever has locked it is the folder's one sender.
    class Backlog
      # As agent/period_files.c writes them.
      NAME = /\Aperiod-\d{8}T\d{6}\.\d{6}Z-\d+\.rbsight\z/
      LEDGER = ".rbsight-pushed"
      SPARE_LINES = 1000

      attr_reader :folder

      def initialize(folder)
        @folder = folder
        @waiting = []
      end

      def path(name) = File.join(folder, name)

      # False while another sender has the folder.
      def claim
        return true if @ledger && File.identical?(@ledger, path(LEDGER))

        close
        ledger = File.new(path(LEDGER), File::RDWR | File::CREAT | File::APPEND | File::NOFOLLOW, binmode: true)
        return ledger.close || false unless ledger.flock(File::LOCK_EX | File::LOCK_NB)

        ledger.sync = true
        @settled = ledger.readlines(chomp: true)
        @ledger = ledger
        true
      end

      # The names that wait, oldest first. Yields each that was rotated away while it waited.
      def refresh(&)
        present = Dir.children(folder).map(&:b).grep(NAME).sort
        (@waiting - present).each(&)
        compact(present) if @settled.size > present.size + SPARE_LINES
        (@waiting = present - @settled).dup
      end

      # It has been sent, or given up.
      def settle(name)
        @waiting.delete(name)
        @settled << name
        @ledger.puts(name)
      end

      def size = @waiting.size

      def close
        @ledger&.close
        @ledger = nil
      end

      private

      def compact(present)
        @settled &= present
        @ledger.truncate(0)
        @ledger.write(@settled.map { "#{_1}\n" }.join)
      end
    end
  end
end
