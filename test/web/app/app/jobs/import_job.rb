# frozen_string_literal: true

class ImportJob < ActiveJob::Base
  def perform = Work.imported
end
