# frozen_string_literal: true

class UsersController < ActionController::Base
  def index
    @users = User.where("name <> 'top secret'").where(id: (1..10).to_a).to_a
  end

  def show = render(json: User.find(params[:id]))
end
