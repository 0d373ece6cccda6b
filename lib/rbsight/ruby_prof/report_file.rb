# frozen_string_literal: true

module Rbsight
  module ::RubyProf
    # Writes a report as a whole, so that a full disk or Ctrl-C leaves an earlier one as it was.
    module ReportFile
      # Yields something that takes #<<.
      def self.write(path)
        parts = []
        yield parts
        Native.replace_file(path, parts.map(&:b).join)
      end
    end
    private_constant :ReportFile
  end
end
