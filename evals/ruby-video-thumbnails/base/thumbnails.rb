require_relative "request"
require_relative "runner"

# Makes a still picture for each uploaded video.
class Thumbnails
  def initialize(root)
    @root = File.expand_path(root)
  end

  def create(video, params)
    request = Request.new(video, params)
    source = File.join(@root, "#{request.id}.mp4")
    target = File.join(@root, "#{request.id}.jpg")
    Runner.run("ffmpeg", "-y", "-i", source, "-frames:v", "1", target)
    target
  end
end
