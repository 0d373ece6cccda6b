# frozen_string_literal: true

require_relative "../recording/output_path"

module Rbsight
  module Integrations
    # Where the profiles of single requests go. It keeps the newest, whichever process wrote them.
    class RequestFolder
      NAME = /\Arequest-\d{8}-\d{6}\.\d{6}-\d+-\d+\.rbsight\z/

      @serial = 0
      @lock = Thread::Mutex.new

      # Sorts by time. No part of it comes from the client.
      def self.new_name
        "request-#{Time.now.utc.strftime("%Y%m%d-%H%M%S.%6N")}-#{Process.pid}-#{@lock.synchronize { @serial += 1 }}"
      end

      def initialize(path, keep)
        raise ArgumentError, "keep must be a whole number from 1, not #{keep.inspect}" unless positive?(keep)

        @path = Recording::OutputPath.absolute(File.path(path))
        @keep = keep
      end

      def save(profile, name)
        Recording::OutputPath.make_folder(@path)
        path = File.join(@path, "#{name}.rbsight")
        profile.save(path)
        names = Dir.children(@path).select { NAME.match?(_1.b) }
        (names - names.max(@keep)).each { delete(File.join(@path, _1)) }
        path
      end

      private

      def positive?(number) = number.is_a?(Integer) && number.positive?

      def delete(path)
        File.delete(path)
      rescue Errno::ENOENT
        nil # another worker was first
      end
    end
  end
end
