# frozen_string_literal: true

module Rbsight
  # Something that was asked of rbsight cannot be done; the message says why.
  class Error < StandardError; end

  # A file is not a profile that this version can read.
  class FormatError < Error; end
end
