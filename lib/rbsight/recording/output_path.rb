# frozen_string_literal: true

module Rbsight
  module Recording
    # Readies a path to be written, or refuses it, before any work is done for it.
    module OutputPath
      MAGIC = "RBSIGHT\0"

      class << self
        # Joined as bytes: under LANG=C, Ruby cannot join a non-ASCII path to a non-ASCII working folder.
        def absolute(path)
          whole = File.absolute_path?(path) ? File.expand_path(path.b) : File.expand_path(path.b, Dir.pwd.b)
          whole.force_encoding(Encoding::UTF_8).then { _1.valid_encoding? ? _1 : _1.b }
        end

        def check(path)
          fault = fault_of(path)
          raise Error, "cannot write #{path}: #{fault}" if fault
        end

        def check_report(path)
          check(path)
          raise Error, "the report would overwrite the profile #{path}" if profile?(path)
        end

        # Reading a pipe or a device could wait for ever, or take what is meant for another.
        def profile?(path) = File.file?(path) && File.readable?(path) && File.binread(path, MAGIC.size) == MAGIC

        # FileUtils is a gem.
        def make_folder(path)
          Enumerator.produce(path) { File.dirname(_1) }.take_while { !File.exist?(_1) }.reverse_each do |missing|
            Dir.mkdir(missing)
          rescue Errno::EEXIST
            next
          end
        rescue SystemCallError => e
          raise Error, "cannot make #{path}: #{e.class.new.message.downcase}"
        end

        private

        def fault_of(path)
          folder = File.dirname(path)
          return "a profile needs a file, not standard output" if path == "-"
          return "it is a folder" if File.directory?(path) || path.end_with?("/")
          return "it is a Ruby file. Is the output's name missing?" if path.end_with?(".rb") && File.file?(path)
          return (File.writable?(path) ? nil : "it is read-only") if File.exist?(path) && !File.file?(path)
          return "the folder #{folder} does not exist" unless File.directory?(folder)

          try_creating(File.exist?(path) ? File.join(folder, ".rbsight-#{Process.pid}.tmp") : path)
        end

        # Permission bits do not tell of read-only mounts, /proc or names that are too long.
        def try_creating(path)
          Thread.handle_interrupt(Object => :never) do # steep:ignore UnexpectedBlockGiven
            File.write(path, "", mode: File::WRONLY | File::CREAT | File::EXCL)
            File.delete(path)
          end
          nil
        rescue Errno::EEXIST
          nil
        rescue SystemCallError => e
          e.class.new.message.downcase
        end
      end
    end
  end
end
