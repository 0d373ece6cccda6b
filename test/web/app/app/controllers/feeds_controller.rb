# frozen_string_literal: true

class FeedsController < ActionController::Base
  include ActionController::Live

  def show
    2.times { response.stream.write(Work.live) }
  ensure
    response.stream.close
  end
end
