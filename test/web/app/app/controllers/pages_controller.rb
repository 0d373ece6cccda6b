# frozen_string_literal: true

class PagesController < ActionController::Base
  layout "page"

  MEETING = Thread::Queue.new

  module Decoration
    def to_s = "decorated"
  end

  def heavy = render(plain: Work.heavy)
  def light = render(plain: Work.light)
  def template = render(stream: true)
  def failing = raise("on purpose")
  def import = render(plain: ImportJob.perform_now)
  def decorate = render(plain: Object.new.extend(Decoration).to_s)

  def stream
    self.response_body = Enumerator.new { |parts| 2.times { parts << Work.streamed } }
  end

  # The host's request lasts for all of the guest's work.
  def meet
    if params[:as] == "host"
      File.write("host-waits", "")
      MEETING.pop
      light
    else
      heavy
      MEETING << true
    end
  end
end
