# frozen_string_literal: true

module Rbsight
  module Model
    # What a file's path says about it. The rule is in tables/origin.c, as the recorders need it too.
    module SourcePath
      class << self
        def origin(file) = file ? Native.origin_of(file).first : :core

        # Whether a function is the application's own.
        def app?(function) = function.kind == "ruby" && origin(function.file) == :app

        # The same, but for the top level of a launcher such as bin/rails, which is on every stack of the main thread.
        def own?(function) = app?(function) && (!function.name.start_with?("<") || function.file.to_s.end_with?(".rb"))

        # Without the part that only says where the project or library is installed.
        def short(file)
          installed = Native.origin_of(file).last
          installed.zero? ? file.delete_prefix(working_folder) : file.byteslice(installed..).to_s.delete_suffix(">")
        end

        # The line is 0 or nil where it is not known.
        def place(file, line) = file && [short(file), *line&.nonzero?].join(":")

        private

        def working_folder
          "#{Dir.pwd.dup.force_encoding(Encoding::UTF_8).scrub}/"
        rescue SystemCallError
          ""
        end
      end
    end
  end
end
