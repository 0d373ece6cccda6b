# frozen_string_literal: true

require "sinatra/base"

# A second router, behind the first.
class Admin < Sinatra::Base
  set :host_authorization, permitted_hosts: []
  get("/reports/:year") { "report" }
end

Rails.application.routes.draw do
  resources :users, only: %i[index show]
  get "/items/:id", to: "pages#heavy", constraints: ->(request) { request.params[:id] == "big" }
  get "/items/:slug", to: "pages#light"
  %w[heavy light stream template failing import decorate meet].each { get "/#{_1}", to: "pages##{_1}" }
  get "/live", to: "feeds#show"
  get "/old/:id", to: redirect("/users/%{id}")
  get "/500", to: "pages#light"
  mount Admin, at: "/shops/:shop/admin"
end
