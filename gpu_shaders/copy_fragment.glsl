void main()
{
  color = texture(image, uv) * weight;
}
